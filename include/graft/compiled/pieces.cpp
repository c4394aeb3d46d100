// Tiling and streaming.
#include <graft/rewrite/tile.ipp>
#include <graft/rewrite/writer.ipp>
