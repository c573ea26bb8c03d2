#include <cstdio>
#include <stdexcept>
#include <string>

#include "tiny.hpp"

int main(int argc, char** argv) {
  std::FILE* script = argc == 2 ? std::fopen(argv[1], "r") : nullptr;
  if (script == nullptr) {
    std::fputs("usage: tiny SCRIPT, a file that can be read\n", stderr);
    return 2;
  }
  std::string source;
  for (int c = std::fgetc(script); c != EOF; c = std::fgetc(script)) {
    source += static_cast<char>(c);
  }
  std::fclose(script);
  try {
    tiny::run(tiny::parse(source));
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[1], error.what());
    return 1;
  }
}
