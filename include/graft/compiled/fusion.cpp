// Loop nests, their buffers and their sizes.
#include <graft/fuse/buffers.ipp>
#include <graft/fuse/fuse.ipp>
#include <graft/fuse/nest.ipp>
#include <graft/fuse/program.ipp>
#include <graft/fuse/sizes.ipp>
