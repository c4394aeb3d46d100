// Tiling and streaming.
#include <graft/formats/stream_layout.ipp>
#include <graft/rewrite/output_part.ipp>
#include <graft/rewrite/tile.ipp>
#include <graft/rewrite/writer.ipp>
#include <graft/stream/math.ipp>
#include <graft/stream/rule.ipp>
#include <graft/stream/stream.ipp>
#include <graft/stream/writer.ipp>
