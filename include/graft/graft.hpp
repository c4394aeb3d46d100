// The library without driver/ and slice/check.hpp. A translation unit that needs one part compiles much faster with
// that part's header.
#pragma once

#include <graft/builtin.hpp>
#include <graft/check/check.hpp>
#include <graft/define/define.hpp>
#include <graft/define/formulas.hpp>
#include <graft/define/interpret.hpp>
#include <graft/define/print.hpp>
#include <graft/expr/guards.hpp>
#include <graft/expr/parse.hpp>
#include <graft/expr/prove.hpp>
#include <graft/formats/model_file.hpp>
#include <graft/fuse/sizes.hpp>
#include <graft/infer/annotate.hpp>
#include <graft/infer/explain.hpp>
#include <graft/infer/infer.hpp>
#include <graft/ir/builder.hpp>
#include <graft/lower/lower.hpp>
#include <graft/rewrite/extract.hpp>
#include <graft/rewrite/simplifications.hpp>
#include <graft/rewrite/simplify.hpp>
#include <graft/rewrite/tile.hpp>
#include <graft/slice/ge_layout.hpp>
#include <graft/slice/single.hpp>
#include <graft/slice/slice.hpp>
#include <graft/slice/trace.hpp>
#include <graft/stream/onnx.hpp>
#include <graft/stream/stream.hpp>
#include <graft/targets/ge/all.hpp>
#include <graft/targets/onnx/all.hpp>
#include <graft/version.hpp>
