#pragma once

#include <graft/builtin.hpp>
#include <graft/driver/builtin_toolchain.hpp>
#include <graft/pad/onnx.hpp>
#include <graft/rewrite/simplifications.hpp>
#include <graft/stream/onnx.hpp>
#include <graft/targets/ge/all.hpp>
#include <graft/targets/onnx/all.hpp>

namespace graft::driver {

GRAFT_INLINE toolchain builtin_toolchain() {
  return {builtin_rules(),
          table_of<slicing_entry, builtin>,
          table_of<lowering_entry<ge::target>, builtin>,
          table_of<lowering_entry<onnx::target>, registry<ge::all, onnx::all>>,
          table_of<contract_entry, registry<onnx::all, microsoft::all>>,
          rewrites::all{},
          table_of<streaming_entry, streamed_operators>,
          table_of<padding_entry, padded_operators>};
}

}  // namespace graft::driver
