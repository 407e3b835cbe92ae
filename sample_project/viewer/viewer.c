/* Draws shaders/backdrop.wgsl with SDL3's GPU API, and reloads it whenever the pack changes.
 *
 *     viewer PACK [PICTURE.bmp]
 *
 * With a picture's name, time stands still, and the first frame after each change is saved there.
 */
#include <SDL3/SDL.h>
#include <SDL3/SDL_main.h>
#include <stdio.h>

#include "shaderbuild_pack.h"

enum { SIDE = 512, POLL_MILLISECONDS = 50 };
static const char SOURCE[] = "shaders/backdrop.wgsl";
static const SDL_GPUTextureFormat FORMAT = SDL_GPU_TEXTUREFORMAT_R8G8B8A8_UNORM;

/* What a stage needs bound. A uniform slot is -1 where the stage does not read it. */
typedef struct Needs {
    Uint32 samplers;
    int immediates, first_index;
} Needs;

typedef struct Viewer {
    SDL_Window *window;
    SDL_GPUDevice *device;
    SDL_GPUTexture *canvas;
    SDL_GPUTextureSamplerBinding checker;
    SDL_GPUTransferBuffer *upload, *download;
    SDL_GPUGraphicsPipeline *pipeline;
    Needs vertex, fragment;
    void *pack;
    size_t pack_size;
} Viewer;

/* The slot of a hidden resource, or -1. An engine would parse the reflection, or use a header. */
static int slot_of(const shaderbuild_artifact *artifact, const char *name) {
    char start[64];
    SDL_snprintf(start, sizeof start, "{\"name\": \"%s\"", name);
    const char *entry = SDL_strstr(SDL_strstr(artifact->reflection, "\"hidden\":"), start);
    const char *found = entry ? SDL_strstr(entry, "\"slot\":") : NULL;
    return found ? SDL_atoi(SDL_strchr(found, ':') + 1) : -1;
}

static bool has_own_uniforms(const shaderbuild_artifact *artifact) {
    const char *first = SDL_strstr(artifact->reflection, "\"kind\": \"uniform_buffer\"");
    return first && first < SDL_strstr(artifact->reflection, "\"hidden\":");
}

static SDL_GPUShader *create_shader(
    Viewer *viewer, const shaderbuild_pack *pack, const char *name, SDL_GPUShaderStage stage,
    Needs *needs) {
    bool spirv = SDL_GetGPUShaderFormats(viewer->device) & SDL_GPU_SHADERFORMAT_SPIRV;
    shaderbuild_artifact found;
    if (!shaderbuild_pack_find(pack, SOURCE, name, spirv ? "vulkan" : "d3d12", "", &found)) {
        SDL_SetError("the pack has no entry point '%s'", name);
        return NULL;
    }
    SDL_GPUShaderCreateInfo info = {
        .code = found.code,
        .code_size = found.code_size,
        .entrypoint = found.function,
        .format = spirv ? SDL_GPU_SHADERFORMAT_SPIRV : SDL_GPU_SHADERFORMAT_DXIL,
        .stage = stage,
        .num_samplers = found.sdl3.num_samplers,
        .num_storage_textures = found.sdl3.num_storage_textures,
        .num_storage_buffers = found.sdl3.num_storage_buffers,
        .num_uniform_buffers = found.sdl3.num_uniform_buffers,
    };
    if (has_own_uniforms(&found) || info.num_storage_textures || info.num_storage_buffers) {
        SDL_SetError("'%s' needs resources that the viewer does not bind", name);
        return NULL;
    }
    needs->samplers = info.num_samplers;
    needs->immediates = slot_of(&found, "immediates");
    needs->first_index = slot_of(&found, "first_index");
    return SDL_CreateGPUShader(viewer->device, &info);
}

static SDL_GPUGraphicsPipeline *create_pipeline(Viewer *viewer) {
    shaderbuild_pack pack;
    const char *error = shaderbuild_pack_open(&pack, viewer->pack, viewer->pack_size);
    if (error) {
        SDL_SetError("%s", error);
        return NULL;
    }
    Needs vertex, fragment;
    SDL_GPUColorTargetDescription target = {.format = FORMAT};
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = create_shader(viewer, &pack, "cover", SDL_GPU_SHADERSTAGE_VERTEX, &vertex),
        .fragment_shader = create_shader(viewer, &pack, "shade", SDL_GPU_SHADERSTAGE_FRAGMENT, &fragment),
        .rasterizer_state = {.enable_depth_clip = true},
        .target_info = {.color_target_descriptions = &target, .num_color_targets = 1},
    };
    SDL_GPUGraphicsPipeline *pipeline = NULL;
    if (info.vertex_shader && info.fragment_shader)
        pipeline = SDL_CreateGPUGraphicsPipeline(viewer->device, &info);
    if (info.vertex_shader) SDL_ReleaseGPUShader(viewer->device, info.vertex_shader);
    if (info.fragment_shader) SDL_ReleaseGPUShader(viewer->device, info.fragment_shader);
    if (pipeline) {
        viewer->vertex = vertex;
        viewer->fragment = fragment;
    }
    return pipeline;
}

/* Returns whether the pack has changed. A build replaces it in one step, and keeps in it the last
 * good code of a shader that fails. If the new code cannot be used, the old pipeline stays. */
static bool reload(Viewer *viewer, const char *path) {
    size_t size;
    void *pack = SDL_LoadFile(path, &size);
    if (!pack || (viewer->pack && size == viewer->pack_size && !SDL_memcmp(pack, viewer->pack, size))) {
        SDL_free(pack);
        return false;
    }
    SDL_free(viewer->pack);
    viewer->pack = pack;
    viewer->pack_size = size;
    SDL_GPUGraphicsPipeline *pipeline = create_pipeline(viewer);
    if (!pipeline) {
        SDL_Log("%s", SDL_GetError());
        return true;
    }
    if (viewer->pipeline) SDL_ReleaseGPUGraphicsPipeline(viewer->device, viewer->pipeline);
    viewer->pipeline = pipeline;
    return true;
}

static SDL_GPUTexture *create_texture(Viewer *viewer, Uint32 side, SDL_GPUTextureUsageFlags usage) {
    SDL_GPUTextureCreateInfo info = {
        .format = FORMAT, .usage = usage | SDL_GPU_TEXTUREUSAGE_SAMPLER,
        .width = side, .height = side, .layer_count_or_depth = 1, .num_levels = 1,
    };
    return SDL_CreateGPUTexture(viewer->device, &info);
}

static bool upload_checker(Viewer *viewer) {
    static const Uint32 texels[] = {0xFFFFFFFF, 0x80808080, 0x80808080, 0xFFFFFFFF};
    void *mapped = SDL_MapGPUTransferBuffer(viewer->device, viewer->upload, false);
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(viewer->device);
    if (!mapped || !commands) return false;
    SDL_memcpy(mapped, texels, sizeof texels);
    SDL_UnmapGPUTransferBuffer(viewer->device, viewer->upload);
    SDL_GPUCopyPass *copy = SDL_BeginGPUCopyPass(commands);
    SDL_UploadToGPUTexture(
        copy, &(SDL_GPUTextureTransferInfo){.transfer_buffer = viewer->upload},
        &(SDL_GPUTextureRegion){.texture = viewer->checker.texture, .w = 2, .h = 2, .d = 1}, false);
    SDL_EndGPUCopyPass(copy);
    return SDL_SubmitGPUCommandBuffer(commands);
}

static bool start(Viewer *viewer) {
    if (!SDL_Init(SDL_INIT_VIDEO)) return false;
    SDL_GPUShaderFormat formats = SDL_GPU_SHADERFORMAT_SPIRV | SDL_GPU_SHADERFORMAT_DXIL;
    SDL_GPUDevice *device = viewer->device = SDL_CreateGPUDevice(formats, false, NULL);
    if (!device) return false;
    viewer->window = SDL_CreateWindow("shaderbuild", SIDE, SIDE, 0);
    if (!viewer->window || !SDL_ClaimWindowForGPUDevice(device, viewer->window)) return false;
    viewer->canvas = create_texture(viewer, SIDE, SDL_GPU_TEXTUREUSAGE_COLOR_TARGET);
    viewer->checker.texture = create_texture(viewer, 2, 0);
    viewer->checker.sampler = SDL_CreateGPUSampler(device, &(SDL_GPUSamplerCreateInfo){0});
    SDL_GPUTransferBufferCreateInfo transfer = {.size = SIDE * SIDE * 4};
    viewer->upload = SDL_CreateGPUTransferBuffer(device, &transfer);
    transfer.usage = SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD;
    viewer->download = SDL_CreateGPUTransferBuffer(device, &transfer);
    return viewer->canvas && viewer->checker.texture && viewer->checker.sampler && viewer->upload &&
           viewer->download && upload_checker(viewer);
}

static bool draw(Viewer *viewer, float seconds) {
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(viewer->device);
    if (!commands) return false;
    SDL_GPUColorTargetInfo target = {.texture = viewer->canvas, .load_op = SDL_GPU_LOADOP_CLEAR};
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, &target, 1, NULL);
    if (viewer->pipeline) {
        const Uint32 first_index[4] = {0};
        const float frame[4] = {seconds};
        SDL_BindGPUGraphicsPipeline(pass, viewer->pipeline);
        const Needs *vertex = &viewer->vertex, *fragment = &viewer->fragment;
        if (vertex->first_index >= 0)
            SDL_PushGPUVertexUniformData(commands, vertex->first_index, first_index, sizeof first_index);
        if (vertex->immediates >= 0)
            SDL_PushGPUVertexUniformData(commands, vertex->immediates, frame, sizeof frame);
        if (fragment->immediates >= 0)
            SDL_PushGPUFragmentUniformData(commands, fragment->immediates, frame, sizeof frame);
        /* SDL wants every slot below the count bound, even one that the shader skips. */
        for (Uint32 slot = 0; slot < vertex->samplers; slot++)
            SDL_BindGPUVertexSamplers(pass, slot, &viewer->checker, 1);
        for (Uint32 slot = 0; slot < fragment->samplers; slot++)
            SDL_BindGPUFragmentSamplers(pass, slot, &viewer->checker, 1);
        SDL_DrawGPUPrimitives(pass, 3, 1, 0, 0);
    }
    SDL_EndGPURenderPass(pass);
    SDL_GPUBlitInfo blit = {
        .source = {.texture = viewer->canvas, .w = SIDE, .h = SIDE},
        .load_op = SDL_GPU_LOADOP_DONT_CARE,
    };
    SDL_GPUBlitRegion *screen = &blit.destination;
    if (!SDL_WaitAndAcquireGPUSwapchainTexture(
            commands, viewer->window, &screen->texture, &screen->w, &screen->h))
        return false;
    if (screen->texture) SDL_BlitGPUTexture(commands, &blit);
    return SDL_SubmitGPUCommandBuffer(commands);
}

static bool save(Viewer *viewer, const char *path) {
    SDL_GPUCommandBuffer *commands = SDL_AcquireGPUCommandBuffer(viewer->device);
    if (!commands) return false;
    SDL_GPUCopyPass *copy = SDL_BeginGPUCopyPass(commands);
    SDL_DownloadFromGPUTexture(
        copy, &(SDL_GPUTextureRegion){.texture = viewer->canvas, .w = SIDE, .h = SIDE, .d = 1},
        &(SDL_GPUTextureTransferInfo){.transfer_buffer = viewer->download});
    SDL_EndGPUCopyPass(copy);
    if (!SDL_SubmitGPUCommandBuffer(commands) || !SDL_WaitForGPUIdle(viewer->device)) return false;
    void *pixels = SDL_MapGPUTransferBuffer(viewer->device, viewer->download, false);
    if (!pixels) return false;
    SDL_Surface *surface = SDL_CreateSurfaceFrom(SIDE, SIDE, SDL_PIXELFORMAT_RGBA32, pixels, SIDE * 4);
    bool saved = surface && SDL_SaveBMP(surface, path);
    SDL_DestroySurface(surface);
    SDL_UnmapGPUTransferBuffer(viewer->device, viewer->download);
    if (saved) printf("saved %s\n", path);
    fflush(stdout);
    return saved;
}

static bool is_closed(void) {
    SDL_Event event;
    while (SDL_PollEvent(&event))
        if (event.type == SDL_EVENT_QUIT) return true;
    return false;
}

int main(int count, char **arguments) {
    if (count != 2 && count != 3) {
        fprintf(stderr, "usage: viewer PACK [PICTURE.bmp]\n");
        return 2;
    }
    const char *picture = count == 3 ? arguments[2] : NULL;
    Viewer viewer = {0};
    bool ok = SDL_GetPathInfo(arguments[1], NULL) && start(&viewer);
    while (ok && !is_closed()) {
        bool changed = reload(&viewer, arguments[1]);
        if (!picture) ok = draw(&viewer, (float)SDL_GetTicks() / 1000);
        else if (changed) ok = draw(&viewer, 0.5f) && save(&viewer, picture);
        else SDL_Delay(POLL_MILLISECONDS);
    }
    if (!ok) fprintf(stderr, "viewer: %s\n", SDL_GetError());
    if (viewer.device) SDL_WaitForGPUIdle(viewer.device);
    return !ok; /* The system takes back all that the process holds. */
}
