// Visiting every tensor of a model, however deep it lies.
#pragma once

#include <graft/ir/model.hpp>
#include <graft/support/function_ref.hpp>

namespace graft {

void for_each_tensor(const model& source, function_ref<void(const tensor&)> visit);
void edit_tensors(model& target, function_ref<void(tensor&)> edit);

/// Copies every tensor into memory, external ones too, so that the files which the model came from may change.
result<> detach_tensors(model& target);

}  // namespace graft

#ifndef GRAFT_COMPILED
#include <graft/ir/tensors.ipp>
#endif
