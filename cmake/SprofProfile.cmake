# Builds targets for, and with, a sample profile. find_package(sprof) includes this file.
#
#   sprof_record_profile(<target> [PROBES])
#     Sets the flags for a build that is to be profiled. PROBES selects clang's pseudo-probes,
#     which survive optimisation and source edits better than line numbers do.
#
#   sprof_use_profile(<target> {PROFILE <file> | RECORDINGS <folder>} [MATCH] [PROBES] [NO_PLUGIN])
#     Optimises <target> with a profile, or with the sum of all the files below a folder, and rebuilds
#     it when they change. MATCH repairs a stale profile inside clang. PROBES is needed only for a
#     probe-based profile that does not exist yet when CMake runs.
#
# The package sets SPROF_MERGE, SPROF_DUMP, SPROF_PLUGIN and SPROF_PLUGIN_LLVM_MAJOR.

# Sets `language` to that of the project's compiler, and `clang` to whether it is clang.
macro(_sprof_find_compiler)
  set(language C)
  if(CMAKE_CXX_COMPILER_LOADED)
    set(language CXX)
  endif()
  string(COMPARE EQUAL "${CMAKE_${language}_COMPILER_ID}" Clang clang)
  if(NOT clang AND NOT CMAKE_${language}_COMPILER_ID STREQUAL GNU)
    message(FATAL_ERROR "sprof: sample profiles need clang or GCC, not ${CMAKE_${language}_COMPILER_ID}")
  endif()
endmacro()

function(_sprof_compile_options target)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:C,CXX>:${ARGN}>")
endfunction()

# The code of a static library is linked, and under LTO optimised again, by whatever uses it.
function(_sprof_link_options target)
  get_target_property(type ${target} TYPE)
  if(type MATCHES "STATIC|OBJECT")
    target_link_options(${target} INTERFACE "$<BUILD_INTERFACE:${ARGN}>")
  else()
    target_link_options(${target} PRIVATE ${ARGN})
  endif()
endfunction()

# Recording and use share these flags, so that both see the same names and locations.
function(_sprof_locate_code target probes)
  _sprof_find_compiler()
  # -g1 would take away from a -g that came before it.
  if(NOT " ${CMAKE_${language}_FLAGS}" MATCHES " -g")
    target_compile_options(${target} BEFORE PRIVATE
      "$<$<AND:$<COMPILE_LANGUAGE:C,CXX>,$<NOT:$<CONFIG:Debug,RelWithDebInfo>>>:-g1>")
  endif()
  # Clang hashes a source's path into the names of its static functions.
  _sprof_compile_options(${target} "-ffile-prefix-map=${CMAKE_SOURCE_DIR}=.")
  if(NOT CMAKE_BINARY_DIR STREQUAL CMAKE_SOURCE_DIR)
    _sprof_compile_options(${target} "-ffile-prefix-map=${CMAKE_BINARY_DIR}=build")
  endif()
  if(probes AND NOT clang)
    message(FATAL_ERROR "sprof: ${target} is built by GCC, and only clang has probes")
  elseif(probes)
    # Without sections, the order of the probes in an object differs from run to run.
    _sprof_compile_options(${target} -fpseudo-probe-for-profiling -ffunction-sections)
    _sprof_link_options(${target} -fpseudo-probe-for-profiling)
  elseif(clang)
    _sprof_compile_options(${target} -fdebug-info-for-profiling)
  endif()
endfunction()

function(sprof_record_profile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg PROBES "" "")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: sprof_record_profile(<target> [PROBES])")
  endif()
  _sprof_locate_code(${target} ${arg_PROBES})
  # Tools that convert a recording find its binary by this id.
  _sprof_link_options(${target} LINKER:--build-id)
endfunction()

# Sets `profile` to a file in the build tree that holds the sum of the inputs, indexed and in the
# compiler's format. Targets with the same inputs share it. An empty header beside it changes with it.
function(_sprof_merge target format_option)
  string(MD5 key "${format_option};${ARGN}")
  string(SUBSTRING ${key} 0 12 key)
  set(profile "${CMAKE_BINARY_DIR}/sprof-${key}.prof")
  if(NOT TARGET sprof-profile-${key})
    add_custom_command(OUTPUT "${profile}" "${profile}.h" DEPENDS ${ARGN} VERBATIM
      COMMAND "${SPROF_MERGE}" ${format_option} --compress none ${ARGN} -o "${profile}"
      COMMAND "${CMAKE_COMMAND}" -E touch "${profile}.h"
      COMMENT "Preparing the sample profile of ${target}")
    add_custom_target(sprof-profile-${key} DEPENDS "${profile}")
  endif()
  add_dependencies(${target} sprof-profile-${key})
  set(profile "${profile}" PARENT_SCOPE)
endfunction()

# Sets `probes` if `file` is probe-based, and has CMake run again when the file changes.
function(_sprof_detect_probes file)
  execute_process(COMMAND "${SPROF_DUMP}" --format json "${file}"
    OUTPUT_VARIABLE report ERROR_VARIABLE errors RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${errors}")
  endif()
  string(JSON traits GET "${report}" overview traits)
  if(traits MATCHES probe-based)
    set(probes ON PARENT_SCOPE)
  endif()
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
endfunction()

# Sets `lld_fits` to whether `target` is linked by an lld that can load the plugin.
function(_sprof_check_linker target)
  _sprof_find_compiler()
  get_target_property(options ${target} LINK_OPTIONS)
  get_target_property(type ${target} LINKER_TYPE)
  separate_arguments(flags NATIVE_COMMAND "${CMAKE_${language}_FLAGS} ${CMAKE_EXE_LINKER_FLAGS}")
  list(APPEND flags ${options})
  list(FILTER flags INCLUDE REGEX "^(-fuse-ld|--ld-path)=")
  if(type STREQUAL LLD)
    list(APPEND flags -fuse-ld=lld)
  endif()
  execute_process(COMMAND "${CMAKE_${language}_COMPILER}" ${flags} -Wl,--version
    OUTPUT_VARIABLE version ERROR_QUIET)
  string(REGEX MATCH "LLD ${SPROF_PLUGIN_LLVM_MAJOR}\\." lld_fits "${version}")
  set(lld_fits "${lld_fits}" PARENT_SCOPE)
endfunction()

function(_sprof_add_plugin target match)
  _sprof_compile_options(${target} "-fpass-plugin=${SPROF_PLUGIN}")
  if(match)
    # Plain -mllvm would reach the assembler too, which has no plugin, as under -save-temps.
    _sprof_compile_options(${target} "SHELL:-Xclang -mllvm -Xclang -sprof-match")
  endif()
  _sprof_check_linker(${target})
  if(lld_fits)
    _sprof_link_options(${target}
      "LINKER:--load-pass-plugin=${SPROF_PLUGIN}" "LINKER:-mllvm=-load=${SPROF_PLUGIN}")
  endif()
  if(lld_fits AND match)
    _sprof_link_options(${target} LINKER:-mllvm=-sprof-match)
  endif()
endfunction()

function(sprof_use_profile target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "MATCH;PROBES;NO_PLUGIN" "PROFILE;RECORDINGS" "")
  if(arg_UNPARSED_ARGUMENTS OR (arg_PROFILE AND arg_RECORDINGS) OR NOT (arg_PROFILE OR arg_RECORDINGS))
    message(FATAL_ERROR "usage: sprof_use_profile(<target> {PROFILE <file> | RECORDINGS <folder>} "
      "[MATCH] [PROBES] [NO_PLUGIN])")
  endif()
  get_filename_component(inputs "${arg_PROFILE}${arg_RECORDINGS}" ABSOLUTE)
  if(arg_RECORDINGS)
    set(folder "${inputs}")
    file(GLOB_RECURSE inputs RELATIVE "${folder}" CONFIGURE_DEPENDS "${folder}/[!.]*")
    list(FILTER inputs EXCLUDE REGEX "(^|/)\\.")
    list(TRANSFORM inputs PREPEND "${folder}/")
  endif()
  if(NOT inputs)
    message(FATAL_ERROR "sprof: there are no recordings in ${arg_RECORDINGS}")
  endif()
  list(GET inputs 0 first)
  set(probes ${arg_PROBES})
  if(NOT probes AND EXISTS "${first}")
    _sprof_detect_probes("${first}")
  endif()

  _sprof_find_compiler()
  _sprof_locate_code(${target} ${probes})
  # Neither compiler lists a profile among an object's dependencies, and OBJECT_DEPENDS would tie
  # every target with the same source to it, the one that is to record it too.
  if(clang)
    _sprof_merge(${target} --format=extbinary ${inputs})
    _sprof_compile_options(${target} "SHELL:-Xclang \"-fdepfile-entry=${profile}\"")
    set(use "-fprofile-sample-use=${profile}")
  else()
    # Each GCC reads one version.
    if(CMAKE_${language}_COMPILER_VERSION VERSION_LESS 12)
      set(gcov_version 1)
    elseif(CMAKE_${language}_COMPILER_VERSION VERSION_LESS 16)
      set(gcov_version 2)
    else()
      set(gcov_version 3)
    endif()
    _sprof_merge(${target} --gcov-version=${gcov_version} ${inputs})
    _sprof_compile_options(${target} "-include${profile}.h")
    set(use "-fauto-profile=${profile}")
  endif()
  _sprof_compile_options(${target} "${use}")
  _sprof_link_options(${target} "${use}")

  # Any other version of clang would refuse the plugin.
  if(clang AND SPROF_PLUGIN AND NOT arg_NO_PLUGIN
      AND CMAKE_${language}_COMPILER_VERSION MATCHES "^${SPROF_PLUGIN_LLVM_MAJOR}\\.")
    _sprof_add_plugin(${target} ${arg_MATCH})
  elseif(arg_MATCH)
    message(WARNING "sprof: MATCH needs the plugin and the clang that it was built for, so "
      "${target} uses its profile as it is. sprof-match can repair the profile beforehand.")
  endif()
endfunction()
