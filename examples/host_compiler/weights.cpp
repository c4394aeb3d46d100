#include "weights.hpp"
#include <graft/define/copier.hpp>
#include <graft/define/interpret.hpp>

namespace host {
using graft::buffer_id, graft::expr, graft::result;

/// Equal bytes are stored once, as a layer that runs several times asks for them again.
std::size_t weights_file::append(const result<graft::blob>& data) {
  if (!data && verdict_) verdict_ = data.error();
  if (!data) return 0;
  const std::size_t hash = std::hash<std::string_view>()(data->view());
  for (auto [found, end] = by_hash_.equal_range(hash); found != end; ++found)
    if (std::string_view(bytes_).substr(found->second).starts_with(data->view())) return found->second;
  constexpr auto unit = static_cast<std::size_t>(alignment);
  const std::size_t offset = (bytes_.size() + unit - 1) / unit * unit;
  bytes_.resize(offset);
  bytes_ += data->view();
  by_hash_.emplace(hash, offset);
  return offset;
}

std::size_t weights_file::offset_of(buffer_id id, const std::vector<std::size_t>& layout) {
  const auto [found, is_new] = offsets_.try_emplace({id, layout});
  if (!is_new) return found->second;
  const graft::buffer& constant = program_[id];
  if (layout.empty()) {
    result<graft::blob> data = constant.data.bytes();
    if (data && constant.data.byte_size() != graft::to_signed(data->size()))
      data = graft::failure({"the data of ", graft::quote(constant.name), " does not fit its dims"});
    return found->second = append(data);
  }
  std::vector<expr> indices, position(layout.size());
  for (const std::size_t dim : layout)
    position[dim] = indices.emplace_back(program_.symbols().index(indices.size(), constant.dims[dim]));
  return found->second = offset_of({indices, load_of(id, constant.type, position)}, indices.size());
}

std::size_t weights_file::offset_of(const graft::tensor_stage& stage, std::size_t levels) {
  std::vector<const graft::tensor*> inputs;
  const graft::scalar element = rebuilt(stage.element, [&](const graft::scalar& value) {
    graft::scalar_parts parts = decompose(value);
    if (parts.kind != graft::scalar_kind::load) return value;
    inputs.push_back(&program_[source_of(parts)].data);
    parts.source = inputs.size() - 1;
    return graft::scalar(std::move(parts));
  });
  const graft::defined_tensor defined{{{stage.indices, element}}, &program_.symbols(), levels};
  const result<graft::interpreted> made = interpret(defined, inputs, {.most_terms = graft::int64_max});
  return append(made ? made->data.bytes() : graft::failure({"cannot pack the weights: ", made.error().message}));
}

}  // namespace host
