# The targets that other projects use, their installation, and the package.

add_library(GPUValidation INTERFACE)
target_link_libraries(GPUValidation INTERFACE GPUValidationPasses MLIR LLVM)
target_compile_features(GPUValidation INTERFACE cxx_std_17)
target_include_directories(GPUValidation INTERFACE
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)

set_target_properties(GPUValidationPlugin PROPERTIES EXPORT_NAME Plugin)
set_target_properties(GPUValidationC PROPERTIES EXPORT_NAME C)
add_library(GPUValidation::C ALIAS GPUValidationC)
add_library(GPUValidation::GPUValidationCAPI ALIAS GPUValidationCAPI)
add_library(GPUValidation::GPUValidation ALIAS GPUValidation)
add_library(GPUValidation::Plugin ALIAS GPUValidationPlugin)
add_executable(GPUValidation::gpu-validate ALIAS gpu-validate)
add_executable(GPUValidation::gpu-validation-opt ALIAS gpu-validation-opt)
include(GPUValidationKernels)

if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

# These headers are the stable C++ interface. No other is installed.
foreach(header Validation.h Advisor/Advice.h Advisor/Sizes.h Checks/Finding.h
    Device/Device.h Device/Fields.def Device/Vocabulary.h Kernel/Finding.h Kernel/Formula.h
    Kernel/Node.h Kernel/Program.h Kernel/Sync.h Kernel/Witness.h Support/SpecConstant.h
    Report/Report.h Support/Proof.h Support/Rule.h Support/Rules.def
    Support/Spelling.h)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES include/gpu-validation/${header}
    DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpu-validation/${folder})
endforeach()
install(DIRECTORY include/gpu-validation-c DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})

set(tools gpu-validate gpu-validation-opt GPUValidationPlugin)
set_target_properties(${tools} GPUValidationC PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${tools} EXPORT GPUValidationTools
  LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
get_property(libraries GLOBAL PROPERTY GPU_VALIDATION_LIBRARIES)
list(REMOVE_ITEM libraries GPUValidationDriver GPUValidationServer)
install(TARGETS GPUValidation GPUValidationC ${libraries} EXPORT GPUValidationLibraries)

include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/GPUValidation)
set(generated ${PROJECT_BINARY_DIR}/package/GPUValidationConfig)
configure_package_config_file(cmake/GPUValidationConfig.cmake.in
  ${generated}.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${generated}Version.cmake
  COMPATIBILITY AnyNewerVersion)
install(FILES ${generated}.cmake ${generated}Version.cmake
  cmake/GPUValidationKernels.cmake DESTINATION ${package_dir})
foreach(export GPUValidationTools GPUValidationLibraries)
  install(EXPORT ${export} NAMESPACE GPUValidation:: DESTINATION ${package_dir})
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The gpu-validation project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libmlir-22-dev, llvm-22-dev, mlir-22-tools")
include(CPack)
