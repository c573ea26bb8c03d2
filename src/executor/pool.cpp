#include "executor/pool.hpp"

#include <fmt/core.h>

#include "executor/url.hpp"
#include "model/error.hpp"
#include "process/system.hpp"
#include "text/choices.hpp"
#include "text/numbers.hpp"
#include "text/strings.hpp"

namespace tandem {
namespace {

/// CTest says "id:<n>,slots:1", and modules/TandemDevice.cmake numbers a pool's members from 0.
std::size_t allotted_member(const Declaration& device, std::size_t members) {
  const auto variable = device.value("ALLOTMENT_VARIABLE");
  const auto allotment = variable ? environment_variable(variable->c_str()) : std::nullopt;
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
  if (const Declaration* device = plan.find("device", name)) {
    const auto urls = device->values("URL");
    job.device = urls.at(allotted_member(*device, urls.size()));
    job.device_compiler = device->values("COMPILER");
  } else if (contains(name, "://")) {
    job.device = name;
    job.device_compiler =
        plan.project.values(plan.project.has("CMAKE_C_COMPILER") ? "CMAKE_C_COMPILER" : "CMAKE_CXX_COMPILER");
  } else {
    std::vector<std::string> known;
    for (const auto* declared : plan.of_kind("device")) {
      known.push_back(declared->name);
    }
    throw UsageError(unknown_choice("device", name, known));
  }
  parse_device_url(job.device);
}

}  // namespace tandem
