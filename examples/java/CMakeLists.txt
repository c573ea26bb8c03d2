# One Java program under three sets of JVM options: ctest -L bench --verbose
cmake_minimum_required(VERSION 3.22)
project(JavaCollectors LANGUAGES NONE)

find_package(Tandem REQUIRED)
find_package(Java 11 REQUIRED COMPONENTS Runtime Development)
include(UseJava)
enable_testing()

add_jar(histogram SOURCES Histogram.java ENTRY_POINT Histogram)

set(jvm "${Java_JAVA_EXECUTABLE}" -Xmx32m)
tandem_add_variant(array LAUNCHER ${jvm} -XX:+UseSerialGC -jar)
tandem_add_variant(boxed LAUNCHER ${jvm} -XX:+UseSerialGC -Dboxed=true -jar)
tandem_add_variant(boxed-g1 LAUNCHER ${jvm} -XX:+UseG1GC -Dboxed=true -jar)
tandem_add_benchmark(
  histogram
  COMMAND "${CMAKE_CURRENT_BINARY_DIR}/histogram.jar"
  DEPENDS histogram
  COMPARE array boxed boxed-g1
  FILE_SIZE counts.txt
  GC_LOG jvm
  REPORT_ONLY
  ARGS counts.txt 1000000)
