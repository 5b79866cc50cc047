# Lays the package out in the build folder's python/, for the tests, the benchmarks and the linter. pip has its own
# way, in perfhist_backend.py.
find_package(Python3 3.9 COMPONENTS Interpreter Development.Module)
if(NOT Python3_Development.Module_FOUND)
  return()
endif()

set(package ${PROJECT_BINARY_DIR}/python/perfhist)
add_library(perfhist_python MODULE perfhist/_native.c)
perfhist_configure(perfhist_python)
target_link_libraries(perfhist_python PRIVATE perfhist Python3::Module)
set_target_properties(perfhist_python PROPERTIES
  PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so LIBRARY_OUTPUT_DIRECTORY ${package})

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/perfhist perfhist/*.py)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/perfhist/${module} ${package}/${module} SYMBOLIC)
endforeach()
