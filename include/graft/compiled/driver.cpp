// The other formats, and the verbs. Both spend most of their compile time on nlohmann_json.
#include <graft/driver/analysed_model.ipp>
#include <graft/driver/axes.ipp>
#include <graft/driver/convert.ipp>
#include <graft/driver/infer.ipp>
#include <graft/driver/lower.ipp>
#include <graft/driver/ops.ipp>
#include <graft/driver/simplify.ipp>
#include <graft/driver/slice.ipp>
#include <graft/driver/tile.ipp>
#include <graft/driver/toolchain.ipp>
#include <graft/driver/units.ipp>
#include <graft/formats/air.ipp>
#include <graft/formats/dot.ipp>
#include <graft/formats/json.ipp>
#include <graft/formats/model_file.ipp>
#include <graft/formats/om.ipp>
#include <graft/serial/attributes.ipp>
