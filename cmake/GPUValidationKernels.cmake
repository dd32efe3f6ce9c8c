# Checks or compiles kernels as a build step. Each source is a command of its
# own, so a build tool can run them side by side and skip those that are
# up to date.
#
#   gpu_validation_check(TARGET SOURCES file... [DEVICES device...]
#                        [OPTIONS flag...])
#   gpu_validation_compile(TARGET SOURCES file... [DEVICE device]
#                          [OPTIONS flag...] [OUTPUT_DIRECTORY folder])
#
# Both add TARGET to the default build. `compile` writes the binaries and the
# manifest of `dir/name.mlir` to OUTPUT_DIRECTORY/name/, which is under
# TARGET/ in the current build folder unless given.

# Sets `flags` to the --device options and `files` to what they read.
function(_gpu_validation_devices flags files)
  set(options)
  set(inputs)
  foreach(device IN LISTS ARGN)
    if(device MATCHES "^(.*\\.json)(#.*)?$")
      set(profile "${CMAKE_MATCH_2}")
      cmake_path(ABSOLUTE_PATH CMAKE_MATCH_1 OUTPUT_VARIABLE file)
      set(device "${file}${profile}")
      # A profile may require others from the same folder.
      cmake_path(GET file PARENT_PATH folder)
      file(GLOB neighbours "${folder}/*.json")
      list(FILTER neighbours EXCLUDE REGEX "/compile_commands\\.json$")
      list(APPEND inputs "${file}" ${neighbours})
    endif()
    list(APPEND options "--device=${device}")
  endforeach()
  set(${flags} "${options}" PARENT_SCOPE)
  set(${files} "${inputs}" PARENT_SCOPE)
endfunction()

function(gpu_validation_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;DEVICES;OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_SOURCES)
    message(FATAL_ERROR "usage: gpu_validation_check(TARGET SOURCES file... "
                        "[DEVICES device...] [OPTIONS flag...])")
  endif()
  _gpu_validation_devices(flags files ${ARG_DEVICES})
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.checked")
  set(stamps)
  foreach(source IN LISTS ARG_SOURCES)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    string(MD5 stamp "${source}")
    add_custom_command(OUTPUT "${folder}/${stamp}"
      COMMAND GPUValidation::gpu-validate check "${path}" --quiet ${flags} ${ARG_OPTIONS}
      COMMAND ${CMAKE_COMMAND} -E make_directory "${folder}"
      COMMAND ${CMAKE_COMMAND} -E touch "${folder}/${stamp}"
      DEPENDS "${path}" ${files} GPUValidation::gpu-validate
      COMMENT "Checking ${source}" VERBATIM)
    list(APPEND stamps "${folder}/${stamp}")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${stamps})
endfunction()

function(gpu_validation_compile target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "DEVICE;OUTPUT_DIRECTORY" "SOURCES;OPTIONS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT ARG_SOURCES)
    message(FATAL_ERROR "usage: gpu_validation_compile(TARGET SOURCES file... "
                        "[DEVICE device] [OPTIONS flag...] [OUTPUT_DIRECTORY folder])")
  endif()
  _gpu_validation_devices(flags files ${ARG_DEVICE})
  if(NOT ARG_OUTPUT_DIRECTORY)
    set(ARG_OUTPUT_DIRECTORY ${target})
  endif()
  cmake_path(ABSOLUTE_PATH ARG_OUTPUT_DIRECTORY BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  set(manifests)
  foreach(source IN LISTS ARG_SOURCES)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
    cmake_path(GET path STEM LAST_ONLY name)
    set(folder "${ARG_OUTPUT_DIRECTORY}/${name}")
    if("${folder}/manifest.json" IN_LIST manifests)
      message(FATAL_ERROR "two sources of ${target} are named ${name}")
    endif()
    add_custom_command(OUTPUT "${folder}/manifest.json"
      COMMAND GPUValidation::gpu-validate compile "${path}" -o "${folder}" --quiet
              ${flags} ${ARG_OPTIONS}
      DEPENDS "${path}" ${files} GPUValidation::gpu-validate
      COMMENT "Compiling ${source}" VERBATIM)
    list(APPEND manifests "${folder}/manifest.json")
  endforeach()
  add_custom_target(${target} ALL DEPENDS ${manifests})
endfunction()
