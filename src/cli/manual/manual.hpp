#pragma once

#include <string>
#include <vector>

#include "cli/subcommand.hpp"

namespace tandem {

// Descriptions of the command line for other programs, each made from the table that the parser uses.

std::string manual_page(const std::vector<Subcommand>& commands);

/// The generated part of docs/reference.md.
std::string markdown_reference(const std::vector<Subcommand>& commands);

std::string bash_completion(const std::vector<Subcommand>& commands);
std::string zsh_completion(const std::vector<Subcommand>& commands);
std::string fish_completion(const std::vector<Subcommand>& commands);

}  // namespace tandem
