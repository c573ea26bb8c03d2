#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace textindex {

/// The runs of letters and digits, in lower case.
std::vector<std::string> split_words(std::string_view text);

/// Finds documents by the words in them.
class Index {
 public:
  /// Returns the document's number; the first is 0.
  int add(std::string_view document);

  /// The documents that have every word of the query, in ascending order.
  std::vector<int> search(std::string_view query) const;

 private:
  const std::vector<int>& documents_with(const std::string& word) const;

  std::unordered_map<std::string, std::vector<int>> documents_;
  int size_ = 0;
};

}  // namespace textindex
