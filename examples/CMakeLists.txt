cmake_minimum_required(VERSION 3.20)
project(bergy_examples LANGUAGES C)

find_package(bergy 0.1 REQUIRED)

add_executable(plan plan.c)
target_link_libraries(plan PRIVATE bergy::bergy)

add_executable(copy copy.c)
target_link_libraries(copy PRIVATE bergy::bergy-sql)
