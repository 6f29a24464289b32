/*
 * DuckDB reads the footer, whole column chunks, and the bloom filters of columns that are filtered
 * or joined on. It reads no page index.
 */
#include "engine/remote/pieces.h"

enum {
    /* A piece ends with the row group that takes it past one of these. */
    PIECE_SIZE = 8 * 1024 * 1024,
    PIECE_ROWS = 2 * 1000 * 1000,
};

typedef struct planner {
    bergy_arena *arena;
    bergy_parquet_footer footer;
    bergy_range end;          /* The footer and the tail. */
    BERGY_VECTOR(bool) reads; /* For each leaf. */
} planner;

static bergy_status damaged(bergy_error *err)
{
    return bergy_fail(err, BERGY_CORRUPT, "its Parquet footer is damaged");
}

static void mark_leaves(planner *self, const bergy_parquet_node *node, bool is_read)
{
    for (size_t i = 0; i < node->child_count; i++)
        mark_leaves(self, &node->children[i], is_read);
    if (!node->is_group)
        BERGY_PUSH(self->arena, &self->reads, is_read);
}

/* Older writers record no length, so a filter is taken to end where the next known thing starts. */
static int64_t next_start(const planner *self, int64_t after)
{
    int64_t next = self->end.start;
    for (size_t i = 0; i < self->footer.row_groups.count; i++) {
        for (size_t k = 0; k < self->footer.columns.count; k++) {
            const bergy_parquet_chunk *chunk = &self->footer.row_groups.items[i].chunks.items[k];
            if (chunk->offset > after && chunk->offset < next)
                next = chunk->offset;
            if (chunk->bloom_offset > after && chunk->bloom_offset < next)
                next = chunk->bloom_offset;
        }
    }
    return next;
}

static bergy_status add_range(bergy_piece *piece, const planner *self, int64_t offset, int64_t size,
                              bergy_error *err)
{
    if (size < 0 || size > self->end.end - offset)
        return damaged(err);
    BERGY_PUSH(self->arena, &piece->ranges, (bergy_range){offset, offset + size});
    return BERGY_OK;
}

static bergy_status add_group(bergy_piece *piece, const planner *self,
                              const bergy_parquet_row_group *group, bergy_error *err)
{
    piece->row_count += group->row_count;
    for (size_t i = 0; i < self->reads.count; i++) {
        const bergy_parquet_chunk *chunk = &group->chunks.items[i];
        if (!self->reads.items[i])
            continue;
        BERGY_TRY(add_range(piece, self, chunk->offset, chunk->size_bytes, err));
        if (chunk->bloom_offset == 0)
            continue;
        int64_t size = chunk->bloom_size_bytes;
        if (size == 0)
            size = next_start(self, chunk->bloom_offset) - chunk->bloom_offset;
        BERGY_TRY(add_range(piece, self, chunk->bloom_offset, size, err));
    }
    bergy_ranges_normalise(&piece->ranges);
    return BERGY_OK;
}

static bergy_piece *start_piece(bergy_remote_file *file, const planner *self, int64_t first_row)
{
    bergy_piece piece = {first_row};
    BERGY_PUSH(self->arena, &piece.ranges, self->end);
    BERGY_PUSH(self->arena, &file->pieces, piece);
    return &file->pieces.items[file->pieces.count - 1];
}

bergy_status bergy_pieces_plan(bergy_remote_file *file, bergy_arena *arena, bergy_bytes footer,
                               const bergy_parquet_node *root, bool starts_small, bergy_error *err)
{
    int64_t end_size = (int64_t)footer.size + BERGY_PARQUET_TAIL_SIZE;
    planner self = {arena, .end = {file->size - end_size, file->size}};
    BERGY_TRY(bergy_parquet_footer_decode(&self.footer, arena, footer, err));
    for (size_t i = 0; i < root->child_count; i++)
        mark_leaves(&self, &root->children[i], file->projection.reads[i]);
    if (self.reads.count != self.footer.columns.count)
        return damaged(err);
    bergy_piece *piece = start_piece(file, &self, 0);
    for (size_t i = 0; i < self.footer.row_groups.count; i++) {
        bool is_full = piece->row_count >= PIECE_ROWS ||
                       bergy_ranges_size(&piece->ranges) - end_size >= PIECE_SIZE;
        if (is_full || (starts_small && i == 1))
            piece = start_piece(file, &self, piece->first_row + piece->row_count);
        BERGY_TRY(add_group(piece, &self, &self.footer.row_groups.items[i], err));
    }
    return BERGY_OK;
}
