#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// These tell what the system gives this process: cores, memory, a name and the standard streams.
namespace heed {

/// Counts the cores that this process may use, under its affinity mask and the CPU quotas of its cgroups.
int available_cores();

/// Returns the most bytes that this process could get: the machine's memory, or less under a cgroup's or a shell's
/// limit.
double memory_limit();

/// Hands the allocator's free pages back to the system, so that one phase's leftovers do not add to the next one's
/// peak.
void return_free_memory();

int process_id();

/// The thread that forks makes the call.
void before_each_fork(void (*call)());

/// Joins the host's id and the process's, so that jobs which share a file system can name files of their own.
std::string unique_process_name();

/// Each value is the stream's file descriptor.
enum class StandardStream { input = 0, output = 1, error = 2 };

bool is_terminal(StandardStream stream);

/// Returns the columns of the terminal that shows stderr, or 80 if they are unknown.
size_t terminal_width();

/// Writes a result to stdout. Unlike std::cout, it throws if the write fails.
void print(std::string_view text);

}  // namespace heed
