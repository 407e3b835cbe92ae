from transforming import assert_transforms


def test_main_loads_the_block_and_stores_it_back():
    source = """
        enable chromium_experimental_pixel_local;
        struct Tile { count: u32 }
        var<pixel_local> tile: Tile;
        @fragment fn main() { tile.count += 1; }"""
    expected = """
        struct Tile { count: u32 }
        struct tile_storage { count: u32 }
        var<private> tile: Tile
        var<pixel_local> tile_storage: tile_storage

        @fragment
        fn main() {
          tile.count = tile_storage.count
          tile.count = tile.count + 1u
          tile_storage.count = tile.count
        }"""
    names = ["interface_variables", "glsl_pixel_local"]
    options = {"version": 310}
    assert_transforms(names, source, expected, target="glsl", options=options)
