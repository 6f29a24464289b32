/* Manifests: lists of data files, or of delete files, of one partition spec. */
#ifndef BERGY_FORMAT_MANIFEST_H
#define BERGY_FORMAT_MANIFEST_H

#include "format/avro/container.h"
#include "format/manifest_list.h"
#include "format/partition.h"

typedef enum bergy_entry_status {
    BERGY_ENTRY_EXISTING = 0,
    BERGY_ENTRY_ADDED = 1,
    BERGY_ENTRY_DELETED = 2,
} bergy_entry_status;

typedef struct bergy_manifest_entry {
    bergy_entry_status status;
    int64_t snapshot_id;
    int64_t sequence_number;      /* The data sequence number. */
    int64_t file_sequence_number; /* Or BERGY_ABSENT: early v2 writers did not keep it. */
    bergy_data_file file;
} bergy_manifest_entry;

typedef BERGY_VECTOR(bergy_manifest_entry) bergy_manifest_entries;

enum {
    BERGY_MANIFEST_COLUMNS_MAX = 1000000 /* With statistics, in one manifest. */
};

/** The parts of an entry that cost time to decode. The others are always there. */
enum {
    BERGY_READ_PARTITION = 1 << 0,
    BERGY_READ_COLUMN_SIZES = 1 << 1,
    BERGY_READ_COUNTS = 1 << 2, /* Of values, nulls and NaNs. */
    BERGY_READ_BOUNDS = 1 << 3,
    BERGY_READ_SPLIT_OFFSETS = 1 << 4,
    BERGY_READ_STATS = BERGY_READ_COLUMN_SIZES | BERGY_READ_COUNTS | BERGY_READ_BOUNDS,
    BERGY_READ_ALL = BERGY_READ_PARTITION | BERGY_READ_STATS | BERGY_READ_SPLIT_OFFSETS,
};

/** The entry and all that it points to are valid only during the call. A failure ends the read. */
typedef bergy_status bergy_entry_visitor(const bergy_manifest_entry *entry, void *context,
                                         bergy_error *err);

/** What to decode, and who gets it. */
typedef struct bergy_manifest_query {
    unsigned parts;           /* BERGY_READ_ flags. */
    const int32_t *stats_ids; /* The columns whose statistics are wanted, or NULL for all. */
    size_t stats_id_count;
    bool live_only; /* Leave out BERGY_ENTRY_DELETED. */
    bergy_entry_visitor *visit;
    void *context;
    bergy_avro_cache *cache; /* Or NULL. It saves work when a thread reads many manifests. */
} bergy_manifest_query;

/**
 * Visit the entries of `file`, of any format version, in order. They inherit snapshot ids,
 * sequence numbers, first row ids and the spec's id from `manifest`. Partition values take the
 * types of `partition_type`, a struct with a field for each of the spec's; one of unknown type
 * reads as null.
 */
bergy_status bergy_manifest_decode(bergy_bytes file, const bergy_manifest_file *manifest,
                                   const bergy_spec *spec, const bergy_type *partition_type,
                                   const bergy_manifest_query *query, bergy_error *err);

/** The spec id in a manifest's own header, or 0: for v1 snapshots that have no list. */
bergy_status bergy_manifest_spec_id(int32_t *out, bergy_bytes file, bergy_error *err);

/** Add the entry to the manifest's counts of files and rows. False if they overflow. */
bool bergy_manifest_file_count(bergy_manifest_file *manifest, const bergy_manifest_entry *entry);

/** What a new manifest is of. All that it points to must outlive the writer. */
typedef struct bergy_manifest_header {
    int format_version;
    bergy_codec codec;
    bergy_manifest_content content;
    int64_t snapshot_id;
    const bergy_schema *schema;
    const bergy_spec *spec;
    const bergy_type *partition_type;
} bergy_manifest_header;

typedef struct bergy_manifest_writer bergy_manifest_writer;

/** The writer, and the file that it makes, live in `arena`. */
bergy_status bergy_manifest_writer_open(bergy_manifest_writer **out, bergy_arena *arena,
                                        const bergy_manifest_header *header, bergy_error *err);
/**
 * Added and deleted entries take the header's snapshot id. An added entry's sequence numbers
 * should be BERGY_ABSENT, so that it inherits those of its commit. Nothing is borrowed.
 */
bergy_status bergy_manifest_writer_add(bergy_manifest_writer *writer,
                                       const bergy_manifest_entry *entry, bergy_error *err);
/** The file's size so far, to within a block. */
size_t bergy_manifest_writer_size(const bergy_manifest_writer *writer);
/** The file. `*manifest`, in `arena`, describes it for a list, but for its path. */
bergy_bytes bergy_manifest_writer_finish(bergy_manifest_file *manifest, bergy_arena *arena,
                                         bergy_manifest_writer *writer);

#endif
