#pragma once

#include <graft/driver/batch.hpp>
#include <graft/driver/detail/output.hpp>

namespace graft::driver {

GRAFT_INLINE result<batch_report> batch(const toolchain& tools, const batch_request& asked) {
  result<model> source = asked.source.load();
  if (!source) return source.error();
  detail::destination output(tools, asked, *source);
  if (const result<> converted = detail::modernize(tools, *source, first_target_opset, asked.sizes.monitor); !converted)
    return converted.error();
  result<batched> out = graft::batch(std::move(*source), {*tools.rules, *tools.inferers, tools.rewrites},
                                     {asked.sizes, asked.along, asked.checks});
  if (!out) return out.error();
  result<> done = detail::retarget(tools, out->model, asked.opset, asked.sizes.monitor, out->warnings);
  if (done) done = output.save(out->model, out->warnings);
  if (!done) return done.error();
  return batch_report{std::move(*out), asked.output};
}

GRAFT_INLINE std::string to_text(const batch_report& report) {
  return concat({detail::interface_text(report.model.main, report.output),
                 detail::where_it_holds(report.model, report.unchecked)});
}

GRAFT_INLINE std::string to_json(const batch_report& report) {
  json out = detail::interface_json(report.model, report.output);
  out["unchecked"] = report.unchecked;
  return detail::one_line(out);
}

}  // namespace graft::driver
