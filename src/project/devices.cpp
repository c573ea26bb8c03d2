#include "project/devices.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "executor/url.hpp"
#include "model/error.hpp"
#include "process/system.hpp"
#include "text/choices.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// CTest says "id:<n>,slots:1", and modules/TandemDevice.cmake numbers a pool's members from 0.
std::size_t allotted_member(const Device& device) {
  const std::size_t members = device.urls.size();
  const auto allotment = environment_variable(device.allotment_variable.c_str());
  if (!allotment) {
    return 0;
  }
  const auto member = parse_count(text_after(split_fields(*allotment, ',').front(), "id:").value_or(""));
  if (!member || static_cast<std::size_t>(*member) >= members) {
    throw UsageError(
        fmt::format("CTest allotted '{}', which is not in the pool {}; give its members the ids 0 to {} "
                    "in the resource file",
                    *allotment, device.name, members - 1));
  }
  return static_cast<std::size_t>(*member);
}

}  // namespace

void assign_device(Job& job, const Plan& plan, const std::string& name) {
  if (const auto device = std::ranges::find(plan.devices, name, &Device::name);
      device != plan.devices.end()) {
    job.device = device->urls.at(allotted_member(*device));
    job.device_compiler = device->compiler;
  } else if (contains(name, "://")) {
    job.device = name;
    job.device_compiler.clear();
    // C comes before CXX.
    for (const auto& [language, compiler] : plan.project.compilers) {
      if (job.device_compiler.empty() && !compiler.path.empty()) {
        job.device_compiler = {compiler.path.generic_string()};
      }
    }
  } else {
    throw UsageError(unknown_choice("device", name, names_of(plan.devices, &Device::name)));
  }
  parse_device_url(job.device);
}

}  // namespace tandem
