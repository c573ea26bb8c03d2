#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace tandem {

struct HandleCloser {
  void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};

using Handle = std::unique_ptr<void, HandleCloser>;

/// Some calls fail with a null handle and some with an invalid one. Both give an empty result.
inline Handle own_handle(HANDLE handle) { return Handle(handle == INVALID_HANDLE_VALUE ? nullptr : handle); }

/// From UTF-8, which the driver's manifest makes the encoding of all its narrow text.
std::wstring widen(std::string_view text);

/// The errno that stands for one of the system's error codes.
int errno_for(DWORD code);

/// Is set at an interrupt. Null while interrupts are not caught.
HANDLE interrupt_event();

/// A C runtime's descriptor for the file, in binary mode and not inherited. On failure it is -1, and errno
/// says why.
int open_descriptor(const std::wstring& file, DWORD access, DWORD sharing, DWORD creation, DWORD flags = 0);

}  // namespace tandem
