#include "index.hpp"

#include <algorithm>
#include <cctype>

namespace textindex {

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (const unsigned char character : text) {
    if (std::isalnum(character) != 0) {
      words.back() += static_cast<char>(std::tolower(character));
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) {
    words.pop_back();
  }
  return words;
}

int Index::add(std::string_view document) {
  for (const auto& word : split_words(document)) {
    auto& documents = documents_[word];
    if (documents.empty() || documents.back() != size_) {
      documents.push_back(size_);
    }
  }
  return size_++;
}

std::vector<int> Index::search(std::string_view query) const {
  const auto words = split_words(query);
  const auto rarest = std::min_element(words.begin(), words.end(), [&](const auto& a, const auto& b) {
    return documents_with(a).size() < documents_with(b).size();
  });
  if (rarest == words.end()) {
    return {};
  }
  auto found = documents_with(*rarest);
  for (const auto& word : words) {
    const auto& documents = documents_with(word);
    const auto lacks_word = [&](int document) {
      return !std::binary_search(documents.begin(), documents.end(), document);
    };
    found.erase(std::remove_if(found.begin(), found.end(), lacks_word), found.end());
  }
  return found;
}

const std::vector<int>& Index::documents_with(const std::string& word) const {
  static const std::vector<int> none;
  const auto entry = documents_.find(word);
  return entry == documents_.end() ? none : entry->second;
}

}  // namespace textindex
