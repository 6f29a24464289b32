#include "table/layout.h"

#include <string.h>

#include "base/system.h"
#include "storage/location.h"

enum {
    /* File systems allow 255 bytes in a name, and S3 1024 in a key. */
    FOLDER_NAME_MAX = 200,
    PARTITION_PATH_MAX = 600,
    VERSION_DIGITS_MAX = 9,
};

static const char *folder_of(bergy_arena *arena, const char *location, const bergy_json *properties,
                             const char *key, const char *name)
{
    const char *folder = bergy_property_string(properties, key, "");
    size_t size = strlen(folder);
    if (size == 0)
        return bergy_location_join(arena, location, name);
    while (size > 1 && folder[size - 1] == '/')
        size--;
    return bergy_text_slice(arena, folder, size);
}

static const char *data_folder(bergy_arena *arena, const bergy_metadata *metadata)
{
    return folder_of(arena, metadata->location, metadata->properties, "write.data.path", "data");
}

/* Unlike Java, this also escapes `*`, which many readers take for a wildcard. */
static void print_escaped(bergy_buffer *out, bergy_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        uint8_t byte = text.data[i];
        bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        if (is_letter || (byte >= '0' && byte <= '9') || byte == '.' || byte == '-' || byte == '_')
            bergy_buffer_put(out, byte);
        else if (byte == ' ')
            bergy_buffer_put(out, '+');
        else
            bergy_buffer_printf(out, "%%%02X", byte);
    }
}

const char *bergy_layout_partition_path(bergy_arena *arena, const bergy_spec *spec,
                                        const bergy_type *partition_type,
                                        const bergy_value *partition)
{
    bergy_buffer path = {.arena = arena};
    bergy_buffer value = {.arena = arena};
    for (size_t i = 0; i < spec->field_count; i++) {
        value.size = 0;
        bergy_transform_print_value(&value, spec->fields[i].transform,
                                    partition_type->fields[i].type, &partition[i]);
        if (i > 0)
            bergy_buffer_put(&path, '/');
        print_escaped(&path, bergy_bytes_of(spec->fields[i].name));
        bergy_buffer_put(&path, '=');
        print_escaped(&path, bergy_buffer_bytes(&value));
    }
    return bergy_buffer_text(&path);
}

/* How much of a folder's name to keep. An escape is never split. */
static size_t kept_size(const char *name, size_t size)
{
    if (size <= FOLDER_NAME_MAX)
        return size;
    const char *escape = memchr(name + FOLDER_NAME_MAX - 2, '%', 2);
    return escape ? (size_t)(escape - name) : FOLDER_NAME_MAX;
}

const char *bergy_layout_data_file(bergy_arena *arena, const bergy_metadata *metadata,
                                   const char *partition_path, const char *name)
{
    bergy_buffer path = {.arena = arena};
    for (const char *folder = partition_path; *folder;) {
        size_t size = strcspn(folder, "/");
        size_t kept = kept_size(folder, size);
        if (path.size + kept > PARTITION_PATH_MAX)
            break;
        bergy_buffer_append(&path, folder, kept);
        bergy_buffer_put(&path, '/');
        folder += size + (folder[size] == '/');
    }
    bergy_buffer_print(&path, name);
    return bergy_location_join(arena, data_folder(arena, metadata), bergy_buffer_text(&path));
}

static const char *metadata_path(bergy_arena *arena, const char *location,
                                 const bergy_json *properties, const char *name)
{
    const char *folder = folder_of(arena, location, properties, "write.metadata.path", "metadata");
    return bergy_location_join(arena, folder, name);
}

const char *bergy_layout_metadata_path(bergy_arena *arena, const bergy_metadata *metadata,
                                       const char *name)
{
    return metadata_path(arena, metadata->location, metadata->properties, name);
}

/* One more than the number of "00007-UUID.metadata.json" or "v7.metadata.json"; else 0. */
static int next_version(const char *previous)
{
    if (!previous)
        return 0;
    const char *slash = strrchr(previous, '/');
    const char *name = slash ? slash + 1 : previous;
    name += *name == 'v';
    size_t digits = strspn(name, "0123456789");
    if (digits == 0 || digits > VERSION_DIGITS_MAX || (name[digits] != '-' && name[digits] != '.'))
        return 0;
    int version = 0;
    for (size_t i = 0; i < digits; i++)
        version = version * 10 + (name[i] - '0');
    return version + 1;
}

bergy_status bergy_layout_view_file(const char **out, bergy_arena *arena, const char *location,
                                    const bergy_json *properties, const char *previous,
                                    bergy_error *err)
{
    const char *key = "write.metadata.compression-codec";
    const char *codec = bergy_property_string(properties, key, "none");
    bool is_gzip = bergy_text_equal_folded(codec, "gzip");
    if (!is_gzip && !bergy_text_equal_folded(codec, "none"))
        return bergy_fail(err, BERGY_INVALID, "property \"%s\" must be none or gzip, not \"%s\"",
                          key, codec);
    const char *name = bergy_text_format(arena, "%05d-%s%s.metadata.json", next_version(previous),
                                         bergy_random_uuid(arena), is_gzip ? ".gz" : "");
    *out = metadata_path(arena, location, properties, name);
    return BERGY_OK;
}

bergy_status bergy_layout_metadata_file(const char **out, bergy_arena *arena,
                                        const bergy_metadata *metadata, const char *previous,
                                        bergy_error *err)
{
    return bergy_layout_view_file(out, arena, metadata->location, metadata->properties, previous,
                                  err);
}
