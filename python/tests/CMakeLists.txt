set(SPROF_S3_PYTHON "" CACHE FILEPATH
  "A second Python of the same version, with s3fs and SeaweedFS beside it, to run the tests on too")

function(sprof_add_python_test name python)
  add_test(NAME ${name} COMMAND ${python} -m pytest -q ${ARGN}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT
    "PYTHONPATH=${PROJECT_BINARY_DIR}/python;PYTHONDONTWRITEBYTECODE=1;CXX=${CMAKE_CXX_COMPILER}")
endfunction()

if(SPROF_S3_PYTHON)
  sprof_add_python_test(python ${Python_EXECUTABLE} --ignore test_wheel.py -k "not on_s3")
  sprof_add_python_test(python-s3 ${SPROF_S3_PYTHON} --ignore test_wheel.py --ignore test_stubs.py
    -k "not in_a_folder")
else()
  sprof_add_python_test(python ${Python_EXECUTABLE} --ignore test_wheel.py)
endif()
sprof_add_python_test(python-wheel ${Python_EXECUTABLE} test_wheel.py)
