// The numbers of the perf.data format, from Linux's tools/perf/Documentation/
// perf.data-file-format.txt and <linux/perf_event.h>. They are written out because the system's
// header may be older than the recording.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace sprof::recording::layout {

inline constexpr std::string_view kMagic = "PERFILE2";
inline constexpr std::string_view kBigEndianMagic = "2ELIFREP";
inline constexpr std::string_view kVersion1Magic = "PERFFILE";

/// Starts every record. `size` includes it.
struct RecordHeader {
  uint32_t type;
  uint16_t misc;
  uint16_t size;
};

inline constexpr size_t kMaxRecordBytes = UINT16_MAX;

// The kernel's records.
inline constexpr uint32_t kMmap = 1;
inline constexpr uint32_t kLost = 2;
inline constexpr uint32_t kComm = 3;
inline constexpr uint32_t kExit = 4;
inline constexpr uint32_t kFork = 7;
inline constexpr uint32_t kSample = 9;
inline constexpr uint32_t kMmap2 = 10;
inline constexpr uint32_t kLostSamples = 13;
// The records that perf adds.
inline constexpr uint32_t kAttr = 64;
inline constexpr uint32_t kTracingData = 66;
inline constexpr uint32_t kBuildId = 67;
inline constexpr uint32_t kFinishedRound = 68;
inline constexpr uint32_t kAuxTraceInfo = 70;
inline constexpr uint32_t kAuxTrace = 71;
inline constexpr uint32_t kFeature = 80;
inline constexpr uint32_t kCompressed = 81;
inline constexpr uint32_t kCompressed2 = 83;

// RecordHeader::misc. What a bit means depends on the record.
inline constexpr uint16_t kMappingIsData = 1 << 13;
inline constexpr uint16_t kCommIsExec = 1 << 13;
inline constexpr uint16_t kForkIsSynthesized = 1 << 13;
inline constexpr uint16_t kMappingHasBuildId = 1 << 14;
inline constexpr uint16_t kBuildIdHasSize = 1 << 15;

/// Longer build ids are cut to this, and old versions of perf pad shorter ones with zeros.
inline constexpr size_t kBuildIdBytes = 20;

// The optional sections.
inline constexpr unsigned kBuildIdFeature = 2;
inline constexpr unsigned kEventNamesFeature = 12;
inline constexpr unsigned kDirectoryFeature = 24;

// The fields that an event's samples have: perf_event_attr::sample_type.
inline constexpr uint64_t kHasIp = 1 << 0;
inline constexpr uint64_t kHasTid = 1 << 1;
inline constexpr uint64_t kHasTime = 1 << 2;
inline constexpr uint64_t kHasAddr = 1 << 3;
inline constexpr uint64_t kHasRead = 1 << 4;
inline constexpr uint64_t kHasCallchain = 1 << 5;
inline constexpr uint64_t kHasId = 1 << 6;
inline constexpr uint64_t kHasCpu = 1 << 7;
inline constexpr uint64_t kHasPeriod = 1 << 8;
inline constexpr uint64_t kHasStreamId = 1 << 9;
inline constexpr uint64_t kHasRaw = 1 << 10;
inline constexpr uint64_t kHasBranchStack = 1 << 11;
inline constexpr uint64_t kHasIdentifier = 1 << 16;

// perf_event_attr::read_format.
inline constexpr uint64_t kReadsTimeEnabled = 1 << 0;
inline constexpr uint64_t kReadsTimeRunning = 1 << 1;
inline constexpr uint64_t kReadsId = 1 << 2;
inline constexpr uint64_t kReadsGroup = 1 << 3;
inline constexpr uint64_t kReadsLost = 1 << 4;

/// Among the flags of perf_event_attr: records other than samples end in a time and an id too.
inline constexpr uint64_t kSampleIdAll = 1 << 18;

// perf_event_attr::branch_sample_type.
inline constexpr uint64_t kAnyBranch = 1 << 3;
/// Calls, returns, indirect calls, aborts; conditional branches, the call stack, indirect jumps and
/// direct calls.
inline constexpr uint64_t kBranchFilters = 0xF << 4 | 0xF << 10;
inline constexpr uint64_t kHasHardwareIndex = 1 << 17;

/// A call stack's entries from here up are not addresses, but say whose the next ones are.
inline constexpr uint64_t kFirstContextMarker = -uint64_t{4095};

} // namespace sprof::recording::layout
