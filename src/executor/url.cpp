#include "executor/url.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "model/error.hpp"
#include "text/choices.hpp"
#include "text/quantities.hpp"

namespace tandem {
namespace {

/// Returns what precedes the first separator, and leaves what follows it.
std::string_view cut_at(std::string_view& text, char separator) {
  const std::string_view head = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(text.size(), head.size() + 1));
  return head;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char byte = 0;
    const std::string_view digits = text.substr(at + 1, 2);
    const char* end = digits.data() + digits.size();
    if (text[at] != '%') {
      decoded += text[at];
    } else if (digits.size() == 2 && std::from_chars(digits.data(), end, byte, 16).ptr == end) {
      decoded += static_cast<char>(byte);
      at += 2;
    } else {
      throw UsageError("'%' is not followed by two hexadecimal digits; write %25 for the sign itself");
    }
  }
  if (std::ranges::any_of(decoded, [](unsigned char c) { return c < ' '; })) {
    throw UsageError("it holds a control character; remove it");
  }
  return decoded;
}

/// Names become arguments of ssh, adb and srun, and ssh may hand them to a ProxyCommand's shell.
std::string checked_name(std::string_view text, std::string_view what) {
  std::string name = percent_decoded(text);
  if (name.starts_with('-') || name.find_first_of(" '\"`$;&|<>(){}") != std::string::npos) {
    throw UsageError(fmt::format("'{}' is not a valid {}; check its spelling", name, what));
  }
  return name;
}

Endpoint parse_endpoint(std::string_view text) {
  Endpoint endpoint;
  if (const auto at = text.rfind('@'); at != std::string_view::npos) {
    if (text.substr(0, at).find(':') != std::string_view::npos) {
      throw UsageError("a password cannot be given; log in with a key");
    }
    endpoint.user = checked_name(text.substr(0, at), "user name");
    text.remove_prefix(at + 1);
  }
  const bool bracketed = text.starts_with('[') && text.find(']') != std::string_view::npos;
  const std::size_t host_end = bracketed ? text.find(']') + 1 : std::min(text.find(':'), text.size());
  endpoint.host = checked_name(bracketed ? text.substr(1, host_end - 2) : text.substr(0, host_end), "host");
  if (endpoint.host.empty()) {
    throw UsageError("the host is missing; write [user@]host[:port]");
  }
  if (text.remove_prefix(host_end); !text.empty()) {
    if (!text.starts_with(':')) {
      throw UsageError("only a port may follow the host; write [user@]host[:port]");
    }
    endpoint.port = std::to_string(parse_whole(text.substr(1), "the port", 1, 65535));
  }
  return endpoint;
}

void parse_url_options(std::string_view options, DeviceUrl& url) {
  if (!options.empty() && url.scheme != DeviceUrl::Scheme::adb) {
    throw UsageError("only adb:// takes options; write %3F for a '?' in the folder");
  }
  while (!options.empty()) {
    std::string_view value = cut_at(options, '&');
    const std::string_view key = cut_at(value, '=');
    if (key != "ssh" && key != "server") {
      throw UsageError(unknown_choice("option", key, {"ssh", "server"}));
    }
    (key == "ssh" ? url.ssh : url.adb_server) = parse_endpoint(value);
  }
}

DeviceUrl parse_url_parts(std::string_view rest) {
  DeviceUrl url{.text = std::string(rest)};
  const std::string_view scheme = cut_at(rest, ':');
  if (!rest.starts_with("//")) {
    throw UsageError("write ssh://[user@]host[:port][/dir], adb://[serial][/dir] or slurm://[partition]");
  }
  rest.remove_prefix(2);
  std::string_view path = cut_at(rest, '?');
  const std::string_view authority = cut_at(path, '/');
  if (scheme == "ssh") {
    url.ssh = parse_endpoint(authority);
  } else if (scheme == "adb") {
    url.scheme = DeviceUrl::Scheme::adb;
    url.name = checked_name(authority, "serial");
  } else if (scheme == "slurm") {
    url.scheme = DeviceUrl::Scheme::slurm;
    url.name = checked_name(authority, "partition");
  } else {
    throw UsageError(unknown_choice("scheme", scheme, {"ssh", "adb", "slurm"}));
  }
  if (!path.empty()) {
    const std::string folder = percent_decoded(path);
    url.folder = folder == "~" ? "~/" : folder.starts_with("~/") ? folder : "/" + folder;
  }
  if (url.folder.find_first_of(":;") != std::string::npos) {
    throw UsageError("libraries cannot be loaded from a folder with ':' or ';' in its name; choose another");
  }
  parse_url_options(rest, url);
  return url;
}

}  // namespace

DeviceUrl parse_device_url(std::string_view text) {
  try {
    return parse_url_parts(text);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("bad device URL '{}': {}", text, error.what()));
  }
}

}  // namespace tandem
