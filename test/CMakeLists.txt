
add_subdirectory(Runner)
