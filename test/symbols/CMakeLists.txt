perfhist_catch_test(symbols_test perfhist::io perfhist::compiled)

# The tests take the places of its symbols from objdump: that of binutils, as LLVM's prints no file offsets.
find_program(PERFHIST_OBJDUMP objdump REQUIRED)
add_library(symbols_fixture MODULE fixtures/library.c)
target_compile_options(symbols_fixture PRIVATE -O0 -fno-sanitize=all)
target_link_options(symbols_fixture PRIVATE -fno-sanitize=all
  LINKER:--build-id=0x00112233445566778899aabbccddeeff
  # Gives one segment another difference between address and offset than the rest have.
  LINKER:--section-start=.far_text=0x200000)

set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
set_target_properties(symbols_fixture PROPERTIES
  PREFIX "" OUTPUT_NAME full LIBRARY_OUTPUT_DIRECTORY $<1:${fixtures}>)
add_custom_command(TARGET symbols_fixture POST_BUILD WORKING_DIRECTORY ${fixtures}
  COMMAND ${CMAKE_OBJCOPY} --only-keep-debug full.so linked.debug
  COMMAND ${CMAKE_OBJCOPY} --strip-all --add-gnu-debuglink=linked.debug full.so stripped.so
  COMMAND ${PERFHIST_OBJDUMP} --disassemble --file-offsets full.so > full.disassembly)

add_dependencies(symbols_test symbols_fixture)
target_compile_definitions(symbols_test PRIVATE FIXTURES="${fixtures}")
target_include_directories(symbols_test PRIVATE ${PROJECT_SOURCE_DIR}/lib)

perfhist_python_tests()
