// The program that the tests of every system compare. Its first argument says what to do.
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>
#include <vector>

namespace {

void sleep_for(int milliseconds) { std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds)); }

/// The file grows for as long as this process lives.
void beat() {
  for (int beats = 0; beats < 6000; ++beats) {
    std::ofstream("beats", std::ios::app) << '.';
    sleep_for(20);
  }
}

void record(const std::vector<std::string>& words) {
  std::ofstream out("words", std::ios::binary);
  for (const std::string& word : words) {
    out << word << '\0';
  }
  const char* value = std::getenv("WORDS");
  out << (value == nullptr ? "unset" : value) << '\0' << std::cin.rdbuf();
}

}  // namespace

int main(int count, char** given) try {
  const std::string action = count > 1 ? given[1] : "";
  const std::vector<std::string> words(given + (count > 1 ? 2 : 1), given + count);
  if (action == "sleep") {
    sleep_for(std::stoi(words.at(0)));
  } else if (action == "record") {
    record(words);
  } else if (action == "print") {
    for (int line = std::stoi(words.at(0)); line > 0; --line) {
      std::cout << std::string(1000, '.') << '\n';
    }
    std::cout << "score " << words.at(1) << '\n';
  } else if (action == "crash") {
    int* volatile nowhere = nullptr;
    *nowhere = 1;  // NOLINT(clang-analyzer-core.NullDereference)
  } else if (action == "hang") {
    const auto own = std::filesystem::path("./subject").make_preferred();
    return std::system((own.string() + " beat").c_str());  // NOLINT(bugprone-command-processor)
  } else if (action == "beat") {
    beat();
  } else {
    return std::stoi(action);
  }
  return 0;
} catch (const std::exception&) {
  return 99;
}
