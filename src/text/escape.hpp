#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace tandem {

// Names and captured output are arbitrary bytes. Each of these functions returns valid UTF-8.

/// Safe on a terminal and in XML 1.0. Colour codes are dropped, CRLF and CR become LF, and any other control
/// character but tab is spelled out, as \x07.
std::string printable(std::string_view bytes);

/// For a name: every control character is spelled out, so that the result is one line and names stay
/// distinct.
std::string printable_line(std::string_view bytes);

/// Printable text as the content of an XML or HTML element.
std::string escape_markup(std::string_view bytes);

/// Printable text as the value of an XML or HTML attribute, in either kind of quotes.
std::string escape_attribute(std::string_view bytes);

/// At most `most_bytes` (3 or more) of valid UTF-8, cut between characters; "..." marks the cut.
std::string keep_start(std::string_view text, std::size_t most_bytes);
std::string keep_end(std::string_view text, std::size_t most_bytes);

}  // namespace tandem
