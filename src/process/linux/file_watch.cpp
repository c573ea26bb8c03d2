#include "process/file_watch.hpp"

#include <sys/inotify.h>
#include <unistd.h>
#include <array>
#include <cerrno>
#include <cstring>

namespace tandem {

FileWatch::FileWatch(std::span<const fs::path> folders) : events_(::inotify_init1(IN_NONBLOCK | IN_CLOEXEC)) {
  for (const fs::path& folder : folders) {
    const int watch =
        ::inotify_add_watch(events_.get(), folder.c_str(), IN_OPEN | IN_MODIFY | IN_CREATE | IN_MOVED_TO);
    if (watch >= 0) {
      folders_.emplace(watch, folder);
    } else if (errno != ENOENT && errno != EACCES) {
      complete_ = false;
    }
  }
}

FileWatch::Seen FileWatch::take() {
  Seen seen{.complete = complete_};
  std::array<char, 65536> buffer;
  for (ssize_t size = 0; (size = ::read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    inotify_event event{};
    for (const char* at = buffer.data(); at < buffer.data() + size; at += sizeof event + event.len) {
      std::memcpy(&event, at, sizeof event);
      seen.complete &= (event.mask & IN_Q_OVERFLOW) == 0;
      if (event.len > 0 && (event.mask & IN_ISDIR) == 0) {
        ((event.mask & IN_OPEN) != 0 ? seen.opened : seen.written)
            .insert(folders_[event.wd] / (at + sizeof event));
      }
    }
  }
  return seen;
}

}  // namespace tandem
