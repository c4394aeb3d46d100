// The command, which alone needs CLI11.
#include <graft/driver/command.ipp>
