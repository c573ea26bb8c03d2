#pragma once

#include <iosfwd>

#include "model/progress.hpp"
#include "report/wording.hpp"

namespace tandem {

/// A line for each standing, and then one like "1 s  0 of 1 decided  about 1 s left  parser". None is wider
/// than `width`, whatever its characters.
Lines describe_progress(const Progress& progress, std::string_view benchmark, std::size_t width);

/// Those lines on a terminal. They rewrite themselves, and are gone when the work is done.
class StatusLines {
 public:
  /// The stream must outlive this.
  StatusLines(std::ostream& terminal, std::string benchmark)
      : terminal_(terminal), benchmark_(std::move(benchmark)) {}
  StatusLines(const StatusLines&) = delete;
  StatusLines& operator=(const StatusLines&) = delete;
  ~StatusLines();

  /// Each redraw wakes the terminal and so disturbs the benchmark. Only a new verdict is drawn at once.
  void show(const Progress& progress, std::size_t columns);

 private:
  std::ostream& terminal_;
  std::string benchmark_;
  std::ptrdiff_t verdicts_ = 0;
  std::optional<Seconds> shown_at_;
};

}  // namespace tandem
