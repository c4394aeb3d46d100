// An analysed model as Python sees it.
#pragma once

#include <graft/driver/infer.hpp>
#include <graft/infer/explain.hpp>
#include "formula.hpp"

namespace graft::python {

class analysis_handle {
 public:
  explicit analysis_handle(driver::infer_report report)
      : report_(std::make_shared<const driver::infer_report>(std::move(report))) {}

  static void bind(nb::module_& module) {
    using self = const analysis_handle&;
    nb::class_<analysis_handle>(module, "Analysis")
        .def("inputs", [](self a) { return a.names(a.subject().inputs()); })
        .def("outputs", [](self a) { return a.names(a.subject().outputs()); })
        .def("computed", [](self a) { return a.names(a.subject().computed()); })
        .def("nodes", &analysis_handle::nodes)
        .def("value", &analysis_handle::value)
        .def("guards", [](self a) { return a.conditions(a.subject().known().guards()); })
        .def("presumes", [](self a) { return a.conditions(a.subject().known().presumptions()); })
        .def("assumes", [](self a) { return to_tuple(a.subject().known().bound_inputs().assumptions, to_str); })
        .def("warnings", [](self a) { return to_tuple(a.report_->warnings, to_str); })
        .def("why",
             [](self a, nb::handle name) {
               return to_str(explain(a.subject().known(), or_raise(a.subject().find(from_str(name)))));
             })
        .def("check", [](self a, const bindings& sizes) { or_raise(a.subject().known().check(sizes)); })
        .def("symbol",
             [](self a, const std::string& name) {
               return to_object(a.subject().known().space().symbols.find_symbol(name), a.report_);
             })
        .def("text", [](self a) { return to_str(to_text(*a.report_)); })
        .def("json", [](self a) { return to_str(to_json(*a.report_)); });
  }

 private:
  [[nodiscard]] const driver::analysed_model& subject() const { return report_->subject; }

  [[nodiscard]] nb::tuple names(std::span<const value_id> values) const {
    return to_tuple(values, [&](value_id id) { return to_str(subject().name(id)); });
  }

  [[nodiscard]] nb::tuple nodes() const {
    const graph& main = subject().model().main;
    return to_tuple(subject().known().order(), [&](node_id id) {
      const node& op = main.nodes[to_index(id)];
      return nb::make_tuple(to_str(node_name(main, op)), to_str(op.type), to_str(op.domain),
                            names({op.inputs.data(), op.inputs.size()}), names({op.outputs.data(), op.outputs.size()}));
    });
  }

  /// None if there is no such value.
  [[nodiscard]] nb::object value(nb::handle name) const {
    const result<value_id> id = subject().find(from_str(name));
    if (!id) return nb::none();
    return describe_fact(subject()[*id], [&](expr size) { return to_object(size, report_); });
  }

  [[nodiscard]] nb::tuple conditions(const std::vector<guard>& list) const {
    return to_tuple(list, [&](const guard& needed) {
      return nb::make_tuple(to_object(needed.holds.form(), report_), to_str(needed.node_name));
    });
  }

  std::shared_ptr<const driver::infer_report> report_;
};

}  // namespace graft::python
