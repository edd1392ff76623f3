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

# For code that works on LLVM IR. `release` is one of sprof_other_llvms, or else empty.
function(sprof_configure_llvm_target target release)
  set(headers ${LLVM_INCLUDE_DIRS})
  set(rtti ${LLVM_ENABLE_RTTI})
  if(release)
    set(headers ${sprof_llvm${release}_headers})
    set(rtti ${sprof_llvm${release}_rtti})
    # The linters read each source once.
    set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
  sprof_configure_target(${target})
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE ${headers})
  target_compile_options(${target} PRIVATE $<$<NOT:$<BOOL:${rtti}>>:-fno-rtti>)
endfunction()
