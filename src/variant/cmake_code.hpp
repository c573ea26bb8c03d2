#pragma once

#include <string>
#include <string_view>

#include "model/command.hpp"

namespace tandem {

bool is_cmake_code(const fs::path& file);

/// Whether it is C or C++ code or a document, which a configure step or a running program seldom reads.
bool is_source_or_document(const std::string& file);

/// One after the other, without those that cannot be read.
std::string text_of(const std::vector<fs::path>& files);

/// The text of all the CMake files in a folder of sources.
std::string cmake_code_in(const fs::path& folder);

/// Whether the name of a file or folder occurs in the code, as a whole word or a whole part of a path.
bool names_file(std::string_view code, const std::string& name);

/// The commands in the code that read or compile a file while the project is configured.
std::string reading_commands(std::string_view code);

}  // namespace tandem
