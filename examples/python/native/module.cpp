// The extension module `graft._core`. The package's Python files give it its public form.
#include <graft/version.hpp>
#include "verbs.hpp"

// NOLINTNEXTLINE(readability-identifier-naming, performance-unnecessary-value-param): the macro's own
NB_MODULE(_core, module) {
  nanobind::set_leak_warnings(false);  // a user's cycle that holds a formula at exit is no fault
  module.attr("version") = std::string(graft::version);
  graft::python::bind_formulas(module);
  graft::python::analysis_handle::bind(module);
  graft::python::bind_verbs(module);
}
