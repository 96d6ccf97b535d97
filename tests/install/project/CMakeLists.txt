cmake_minimum_required(VERSION 3.16)
project(user C)

find_package(samebits 999 QUIET)
if(samebits_FOUND)
  message(FATAL_ERROR "a version from the future was accepted")
endif()
find_package(samebits 0.1 REQUIRED)

add_executable(with_shared main.c)
target_link_libraries(with_shared PRIVATE samebits::samebits)
add_executable(with_static main.c)
target_link_libraries(with_static PRIVATE samebits::static)

add_executable(with_libm libm.c)
target_link_libraries(with_libm PRIVATE samebits::libm)
add_executable(with_lapack linear.c)
target_link_libraries(with_lapack PRIVATE samebits::lapack)
