# Settings that every target of this project shares, and that a parent project never sees.

string(COMPARE NOTEQUAL "${SPROF_INSTRUMENT}" "" sprof_instrumented)

function(sprof_configure_target target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -ffunction-sections -fdata-sections
    $<$<BOOL:${SPROF_WERROR}>:-Werror> ${SPROF_INSTRUMENT})
  # GCC raises these falsely: inside libstdc++'s and LLVM's headers, and on nested SPROF_CHECKs.
  target_compile_options(${target} PRIVATE
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-shadow;-Wno-maybe-uninitialized>")
  target_link_options(${target} PRIVATE LINKER:--gc-sections LINKER:--as-needed
    ${SPROF_INSTRUMENT})
  set_target_properties(${target} PROPERTIES
    CXX_EXTENSIONS OFF
    CXX_VISIBILITY_PRESET hidden
    VISIBILITY_INLINES_HIDDEN ON
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib
    ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
endfunction()

function(sprof_use_llvm_headers target)
  target_include_directories(${target} SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
endfunction()
