// Every lowering into GE.
#pragma once

#include <graft/targets/ge/arithmetic.hpp>
#include <graft/targets/ge/ascend.hpp>
#include <graft/targets/ge/attention.hpp>
#include <graft/targets/ge/caffe2.hpp>
#include <graft/targets/ge/control.hpp>
#include <graft/targets/ge/detection.hpp>
#include <graft/targets/ge/direct.hpp>
#include <graft/targets/ge/generators.hpp>
#include <graft/targets/ge/images.hpp>
#include <graft/targets/ge/int8_transpose.hpp>
#include <graft/targets/ge/layers.hpp>
#include <graft/targets/ge/legacy.hpp>
#include <graft/targets/ge/movement.hpp>
#include <graft/targets/ge/one_hot.hpp>
#include <graft/targets/ge/phases.hpp>
#include <graft/targets/ge/pools.hpp>
#include <graft/targets/ge/torch.hpp>
#include <graft/targets/ge/types.hpp>
#include <graft/targets/ge/windows.hpp>
#include <graft/targets/standard/all.hpp>

template <> inline constexpr bool graft::detail::sees_builtin_lowerings<graft::ge::target> = true;
