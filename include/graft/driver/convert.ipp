#pragma once

#include <graft/driver/convert.hpp>
#include <graft/driver/detail/output.hpp>
#include <graft/fuse/fuse.hpp>

namespace graft::driver {

namespace detail {
inline result<convert_report> draw(const toolchain& tools, const convert_request& asked) {
  const result<analysed_model> subject = analyse(asked.source, *tools.rules, asked.sizes);
  if (!subject) return subject.error();
  convert_report report{asked.output, subject->known().warnings()};
  destination picture(tools, asked, subject->model());
  if (asked.fused)
    for (const loop_nest& nest : fuse(subject->known()).nests) picture.draw_together(nest.nodes);
  if (const result<> saved = picture.save(subject->model(), report.warnings, &subject->known()); !saved)
    return saved.error();
  return report;
}
}  // namespace detail

GRAFT_INLINE result<convert_report> convert(const toolchain& tools, const convert_request& asked) {
  if (asked.output.empty() && !asked.judge)
    return failure(error_kind::request, {"expected a file to write, found none"});
  if (extension_of(asked.output) == ".dot" && !asked.opset) return detail::draw(tools, asked);
  if (asked.fused) return failure(error_kind::request, {"only a .dot file shows loop nests"});
  result<model> source = asked.source.load(asked.embed_weights ? om_contents::unpacked : om_contents::as_stored);
  if (!source) return source.error();
  convert_report report{asked.output};
  detail::destination output(tools, asked, *source);
  if (asked.opset) {
    result<converted_model> out =
        convert_opset(std::move(*source), *tools.rules, *tools.contracts, *asked.opset, asked.sizes.monitor);
    if (!out) return out.error();
    source = std::move(out->model);
    report = {asked.output, std::move(out->warnings), std::move(out->written_out)};
  }
  if (const result<> saved = output.save(*source, report.warnings); !saved) return saved.error();
  if (asked.embed_weights && !files_of(*source).data.empty())
    report.warnings.emplace_back("only the weights of an .om are embedded; external data stays external");
  if (!asked.sizes.inputs.empty() || !asked.sizes.sizes.empty() || !asked.sizes.assumptions.empty())
    report.warnings.emplace_back("convert copies the model as it is; 'graft infer -o' writes sizes into it");
  return report;
}

GRAFT_INLINE std::string to_text(const convert_report& report) {
  detail::text_rows rows;
  for (const auto& [type, count] : report.written_out) rows.push_back({type, std::to_string(count)});
  return concat({rows.empty() ? "" : "written out as simpler nodes\n", detail::columns(rows),
                 detail::wrote(report.output), "\n"});
}

GRAFT_INLINE std::string to_json(const convert_report& report) {
  json all{{"output", report.output.string()}};
  if (!report.written_out.empty()) all["written_out"] = report.written_out;
  return detail::one_line(all);
}

}  // namespace graft::driver
