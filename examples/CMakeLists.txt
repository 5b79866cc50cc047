# Each source file here is a program on the C ABI.
file(GLOB sources CONFIGURE_DEPENDS *.c *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  perfhist_configure(${name})
  target_link_libraries(${name} PRIVATE perfhist::perfhist)
endforeach()

# self_profile walks frame pointers. An optimised leaf function may have no frame, which hides its caller.
target_compile_options(self_profile PRIVATE -O0 -fno-omit-frame-pointer)
target_compile_definitions(self_profile PRIVATE _GNU_SOURCE)

add_subdirectory(cli)
