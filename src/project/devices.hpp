#pragma once

#include <string>

#include "project/plan.hpp"

namespace tandem {

/// Points the job at a device that tandem_add_device declared, or at a URL given in place of its name. From a
/// pool it takes the member that CTest allotted to this test, or the first outside CTest. Throws UsageError.
void assign_device(Job& job, const Plan& plan, const std::string& name);

}  // namespace tandem
