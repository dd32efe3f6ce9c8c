# Checks or compiles kernels as a build step, which is skipped while it is up to
# date.
#
#   gpu_validation_check(TARGET [PROJECT file] [SOURCES file...]
#                        [DEVICES device...] [OPTIONS flag...]
#                        [REPORT file] [DEPENDS file-or-target...])
#   gpu_validation_compile(TARGET SOURCES file... [DEVICE device]
#                          [OPTIONS flag...] [OUTPUT_DIRECTORY folder])
#   gpu_validation_header(TARGET [PROJECT file] [SOURCES file...] [OUTPUT name.h]
#                         [DEVICES device...] [OPTIONS flag...]
#                         [DEPENDS file-or-target...])
#
# Each adds TARGET to the default build. A file that is not in the current source
# folder is taken to be generated in the current build folder.
#
# `check` is one command for the project's inputs and the sources together. The
# extension of REPORT gives its format: .json, .sarif, or else text. DEPENDS
# names what generates the files of the project. All checks share a cache in the
# build folder, unless OPTIONS has --cache.
#
# `compile` is a command for each source. It writes the binaries and the
# manifest of `dir/name.mlir` to OUTPUT_DIRECTORY/name/, which is under
# TARGET/ in the current build folder unless given.
#
# `header` takes the inputs that `check` takes, and writes OUTPUT, or TARGET.h,
# under TARGET/ in the current build folder. Link TARGET to include it.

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

# Sets `out` to the absolute path of `source`.
function(_gpu_validation_locate out source)
  cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE path)
  get_source_file_property(generated "${path}" GENERATED)
  if(NOT EXISTS "${path}" AND NOT generated)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}"
      OUTPUT_VARIABLE path)
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# Sets `flags` and `files` for the caller's ARG_DEVICES, ARG_SOURCES,
# ARG_PROJECT and ARG_OPTIONS.
function(_gpu_validation_inputs)
  _gpu_validation_devices(flags files ${ARG_DEVICES})
  foreach(source IN LISTS ARG_SOURCES)
    _gpu_validation_locate(path "${source}")
    list(APPEND flags "${path}")
    list(APPEND files "${path}")
  endforeach()
  if(ARG_PROJECT)
    _gpu_validation_locate(path "${ARG_PROJECT}")
    list(APPEND flags "--project=${path}" --whole-project
      "--generated=${CMAKE_CURRENT_BINARY_DIR}")
    list(APPEND files "${path}")
  endif()
  if(NOT ARG_OPTIONS MATCHES "(^|;)--?cache(=|;)")
    list(APPEND flags "--cache=${CMAKE_BINARY_DIR}/CMakeFiles/gpu-validation-cache")
  endif()
  set(flags "${flags}" PARENT_SCOPE)
  set(files "${files}" PARENT_SCOPE)
endfunction()

function(gpu_validation_check target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "PROJECT;REPORT"
    "SOURCES;DEVICES;OPTIONS;DEPENDS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT (ARG_SOURCES OR ARG_PROJECT))
    message(FATAL_ERROR "usage: gpu_validation_check(TARGET [PROJECT file] "
                        "[SOURCES file...] [DEVICES device...] [OPTIONS flag...] "
                        "[REPORT file] [DEPENDS file-or-target...])")
  endif()
  _gpu_validation_inputs()

  if(ARG_REPORT)
    cmake_path(ABSOLUTE_PATH ARG_REPORT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
    cmake_path(GET ARG_REPORT PARENT_PATH folder)
    file(MAKE_DIRECTORY "${folder}")
    list(APPEND flags -o "${ARG_REPORT}")
    if(ARG_REPORT MATCHES "\\.(json|sarif)$")
      list(APPEND flags "--format=${CMAKE_MATCH_1}")
    endif()
  elseif(NOT ARG_OPTIONS MATCHES "(^|;)-o(=|;)")
    list(APPEND flags --quiet)
  endif()

  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}.stamp")
  add_custom_command(OUTPUT "${stamp}" BYPRODUCTS ${ARG_REPORT}
    COMMAND ${CMAKE_COMMAND} -E rm -f "${stamp}"
    COMMAND GPUValidation::gpu-validate check ${flags} "--depfile=${stamp}.d" ${ARG_OPTIONS}
    COMMAND ${CMAKE_COMMAND} -E touch "${stamp}"
    DEPENDS ${files} ${ARG_DEPENDS} GPUValidation::gpu-validate
    DEPFILE "${stamp}.d"
    COMMENT "Checking the kernels of ${target}" VERBATIM)
  add_custom_target(${target} ALL DEPENDS "${stamp}")
endfunction()

function(gpu_validation_header target)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "PROJECT;OUTPUT"
    "SOURCES;DEVICES;OPTIONS;DEPENDS")
  if(ARG_UNPARSED_ARGUMENTS OR NOT (ARG_SOURCES OR ARG_PROJECT))
    message(FATAL_ERROR "usage: gpu_validation_header(TARGET [PROJECT file] "
                        "[SOURCES file...] [OUTPUT name.h] [DEVICES device...] "
                        "[OPTIONS flag...] [DEPENDS file-or-target...])")
  endif()
  _gpu_validation_inputs()
  if(NOT ARG_OUTPUT)
    set(ARG_OUTPUT ${target}.h)
  endif()
  cmake_path(ABSOLUTE_PATH ARG_OUTPUT BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${target}")
  cmake_path(GET ARG_OUTPUT PARENT_PATH folder)
  file(MAKE_DIRECTORY "${folder}")
  add_custom_command(OUTPUT "${ARG_OUTPUT}"
    COMMAND GPUValidation::gpu-validate header ${flags} -o "${ARG_OUTPUT}"
            "--depfile=${ARG_OUTPUT}.d" ${ARG_OPTIONS}
    DEPENDS ${files} ${ARG_DEPENDS} GPUValidation::gpu-validate
    DEPFILE "${ARG_OUTPUT}.d"
    COMMENT "Writing the header of ${target}" VERBATIM)
  add_custom_target(${target}-file ALL DEPENDS "${ARG_OUTPUT}")
  add_library(${target} INTERFACE)
  add_dependencies(${target} ${target}-file)
  target_include_directories(${target} INTERFACE "${folder}")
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
    _gpu_validation_locate(path "${source}")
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
