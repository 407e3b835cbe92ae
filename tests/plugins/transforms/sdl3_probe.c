/* Runs SPIR-V on SDL3's GPU API, with a number in every slot that tells which slot it is.
 *
 *     sdl3_probe CODE FUNCTION COUNT*6                            a compute shader
 *     sdl3_probe CODE FUNCTION COUNT*4 CODE FUNCTION COUNT*4      a vertex and a fragment shader
 *
 * Slot n holds n, plus 100 for a sampled texture, 200 for a storage texture, 300 for a storage
 * buffer and 400 for a uniform buffer. A texture's second texel is its first, negated. A sampler
 * repeats in an even slot, and clamps in an odd one.
 *
 * It prints 8 floats a line: each writable texture, then each writable buffer; or the two targets.
 */
#include <SDL3/SDL.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 16, BYTES = 32 };
static const SDL_GPUTextureFormat FORMAT = SDL_GPU_TEXTUREFORMAT_R32G32B32A32_FLOAT;
static SDL_GPUDevice *device;
static SDL_GPUCommandBuffer *commands;
static SDL_GPUTransferBuffer *results[MOST];
static int result_count;

static void *must(void *made) {
    if (made) return made;
    fprintf(stderr, "%s\n", SDL_GetError());
    exit(1);
}

static SDL_GPUTransferBuffer *staged(float value) {
    SDL_GPUTransferBuffer *made =
        must(SDL_CreateGPUTransferBuffer(device, &(SDL_GPUTransferBufferCreateInfo){.size = BYTES}));
    float *data = must(SDL_MapGPUTransferBuffer(device, made, false));
    for (int i = 0; i < 8; i++) data[i] = i < 4 ? value : -value;
    SDL_UnmapGPUTransferBuffer(device, made);
    return made;
}

static SDL_GPUTexture *texture(SDL_GPUTextureUsageFlags usage, float value) {
    SDL_GPUTextureCreateInfo info = {.format = FORMAT, .usage = usage, .width = 2, .height = 1,
                                     .layer_count_or_depth = 1, .num_levels = 1};
    SDL_GPUTexture *made = must(SDL_CreateGPUTexture(device, &info));
    SDL_GPUCopyPass *copy = SDL_BeginGPUCopyPass(commands);
    SDL_UploadToGPUTexture(copy, &(SDL_GPUTextureTransferInfo){.transfer_buffer = staged(value)},
                           &(SDL_GPUTextureRegion){.texture = made, .w = 2, .h = 1, .d = 1}, false);
    SDL_EndGPUCopyPass(copy);
    return made;
}

static SDL_GPUBuffer *buffer(SDL_GPUBufferUsageFlags usage, float value) {
    SDL_GPUBuffer *made =
        must(SDL_CreateGPUBuffer(device, &(SDL_GPUBufferCreateInfo){.usage = usage, .size = BYTES}));
    SDL_GPUCopyPass *copy = SDL_BeginGPUCopyPass(commands);
    SDL_UploadToGPUBuffer(copy, &(SDL_GPUTransferBufferLocation){.transfer_buffer = staged(value)},
                          &(SDL_GPUBufferRegion){.buffer = made, .size = BYTES}, false);
    SDL_EndGPUCopyPass(copy);
    return made;
}

static void download(SDL_GPUTexture *image, SDL_GPUBuffer *data) {
    SDL_GPUTransferBufferCreateInfo info = {.usage = SDL_GPU_TRANSFERBUFFERUSAGE_DOWNLOAD, .size = BYTES};
    SDL_GPUTransferBuffer *to = results[result_count++] = must(SDL_CreateGPUTransferBuffer(device, &info));
    SDL_GPUCopyPass *copy = SDL_BeginGPUCopyPass(commands);
    if (image)
        SDL_DownloadFromGPUTexture(copy, &(SDL_GPUTextureRegion){.texture = image, .w = 2, .h = 1, .d = 1},
                                   &(SDL_GPUTextureTransferInfo){.transfer_buffer = to});
    else
        SDL_DownloadFromGPUBuffer(copy, &(SDL_GPUBufferRegion){.buffer = data, .size = BYTES},
                                  &(SDL_GPUTransferBufferLocation){.transfer_buffer = to});
    SDL_EndGPUCopyPass(copy);
}

typedef struct Inputs {
    SDL_GPUTextureSamplerBinding pairs[MOST];
    SDL_GPUTexture *images[MOST];
    SDL_GPUBuffer *buffers[MOST];
} Inputs;

static Inputs inputs(bool compute) {
    Inputs made;
    for (int n = 0; n < MOST; n++) {
        SDL_GPUSamplerCreateInfo info = {
            .address_mode_u = n % 2 ? SDL_GPU_SAMPLERADDRESSMODE_CLAMP_TO_EDGE : SDL_GPU_SAMPLERADDRESSMODE_REPEAT};
        made.pairs[n].sampler = must(SDL_CreateGPUSampler(device, &info));
        made.pairs[n].texture = texture(SDL_GPU_TEXTUREUSAGE_SAMPLER, 100 + n);
        made.images[n] = texture(
            compute ? SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_READ : SDL_GPU_TEXTUREUSAGE_GRAPHICS_STORAGE_READ, 200 + n);
        made.buffers[n] = buffer(
            compute ? SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_READ : SDL_GPU_BUFFERUSAGE_GRAPHICS_STORAGE_READ, 300 + n);
    }
    return made;
}

static void push(void (*function)(SDL_GPUCommandBuffer *, Uint32, const void *, Uint32)) {
    for (int n = 0; n < 4; n++) function(commands, n, (float[4]){400 + n}, 16);
}

static void dispatch(char **given) {
    SDL_GPUComputePipelineCreateInfo info = {
        .entrypoint = given[1], .format = SDL_GPU_SHADERFORMAT_SPIRV, .num_samplers = atoi(given[2]),
        .num_readonly_storage_textures = atoi(given[3]), .num_readonly_storage_buffers = atoi(given[4]),
        .num_readwrite_storage_textures = atoi(given[5]), .num_readwrite_storage_buffers = atoi(given[6]),
        .num_uniform_buffers = atoi(given[7]), .threadcount_x = 1, .threadcount_y = 1, .threadcount_z = 1};
    info.code = must(SDL_LoadFile(given[0], &info.code_size));
    SDL_GPUComputePipeline *pipeline = must(SDL_CreateGPUComputePipeline(device, &info));
    Inputs in = inputs(true);
    SDL_GPUStorageTextureReadWriteBinding images[MOST] = {0};
    SDL_GPUStorageBufferReadWriteBinding buffers[MOST] = {0};
    Uint32 image_count = info.num_readwrite_storage_textures, buffer_count = info.num_readwrite_storage_buffers;
    for (Uint32 n = 0; n < image_count; n++) images[n].texture = texture(SDL_GPU_TEXTUREUSAGE_COMPUTE_STORAGE_WRITE, 0);
    for (Uint32 n = 0; n < buffer_count; n++) buffers[n].buffer = buffer(SDL_GPU_BUFFERUSAGE_COMPUTE_STORAGE_WRITE, 0);
    SDL_GPUComputePass *pass = SDL_BeginGPUComputePass(commands, images, image_count, buffers, buffer_count);
    SDL_BindGPUComputePipeline(pass, pipeline);
    SDL_BindGPUComputeSamplers(pass, 0, in.pairs, info.num_samplers);
    SDL_BindGPUComputeStorageTextures(pass, 0, in.images, info.num_readonly_storage_textures);
    SDL_BindGPUComputeStorageBuffers(pass, 0, in.buffers, info.num_readonly_storage_buffers);
    push(SDL_PushGPUComputeUniformData);
    SDL_DispatchGPUCompute(pass, 1, 1, 1);
    SDL_EndGPUComputePass(pass);
    for (Uint32 n = 0; n < image_count; n++) download(images[n].texture, NULL);
    for (Uint32 n = 0; n < buffer_count; n++) download(NULL, buffers[n].buffer);
}

static SDL_GPUShaderCreateInfo described(char **given, SDL_GPUShaderStage stage) {
    SDL_GPUShaderCreateInfo info = {
        .entrypoint = given[1], .format = SDL_GPU_SHADERFORMAT_SPIRV, .stage = stage,
        .num_samplers = atoi(given[2]), .num_storage_textures = atoi(given[3]),
        .num_storage_buffers = atoi(given[4]), .num_uniform_buffers = atoi(given[5])};
    info.code = must(SDL_LoadFile(given[0], &info.code_size));
    return info;
}

static void draw(char **given) {
    SDL_GPUShaderCreateInfo vertex = described(given, SDL_GPU_SHADERSTAGE_VERTEX);
    SDL_GPUShaderCreateInfo fragment = described(given + 6, SDL_GPU_SHADERSTAGE_FRAGMENT);
    SDL_GPUColorTargetDescription formats[] = {{.format = FORMAT}, {.format = FORMAT}};
    SDL_GPUGraphicsPipelineCreateInfo info = {
        .vertex_shader = must(SDL_CreateGPUShader(device, &vertex)),
        .fragment_shader = must(SDL_CreateGPUShader(device, &fragment)),
        .rasterizer_state = {.enable_depth_clip = true},
        .target_info = {.color_target_descriptions = formats, .num_color_targets = 2}};
    SDL_GPUGraphicsPipeline *pipeline = must(SDL_CreateGPUGraphicsPipeline(device, &info));
    Inputs in = inputs(false);
    SDL_GPUColorTargetInfo targets[2] = {0};
    for (int n = 0; n < 2; n++) targets[n].texture = texture(SDL_GPU_TEXTUREUSAGE_COLOR_TARGET, 0);
    SDL_GPURenderPass *pass = SDL_BeginGPURenderPass(commands, targets, 2, NULL);
    SDL_BindGPUGraphicsPipeline(pass, pipeline);
    SDL_BindGPUVertexSamplers(pass, 0, in.pairs, vertex.num_samplers);
    SDL_BindGPUVertexStorageTextures(pass, 0, in.images, vertex.num_storage_textures);
    SDL_BindGPUVertexStorageBuffers(pass, 0, in.buffers, vertex.num_storage_buffers);
    SDL_BindGPUFragmentSamplers(pass, 0, in.pairs, fragment.num_samplers);
    SDL_BindGPUFragmentStorageTextures(pass, 0, in.images, fragment.num_storage_textures);
    SDL_BindGPUFragmentStorageBuffers(pass, 0, in.buffers, fragment.num_storage_buffers);
    push(SDL_PushGPUVertexUniformData);
    push(SDL_PushGPUFragmentUniformData);
    SDL_DrawGPUPrimitives(pass, 3, 1, 0, 0);
    SDL_EndGPURenderPass(pass);
    for (int n = 0; n < 2; n++) download(targets[n].texture, NULL);
}

int main(int count, char **arguments) {
    if (!SDL_Init(SDL_INIT_VIDEO)) must(NULL);
    device = must(SDL_CreateGPUDevice(SDL_GPU_SHADERFORMAT_SPIRV, false, NULL));
    commands = must(SDL_AcquireGPUCommandBuffer(device));
    (count == 9 ? dispatch : draw)(arguments + 1);
    if (!SDL_SubmitGPUCommandBuffer(commands) || !SDL_WaitForGPUIdle(device)) must(NULL);
    for (int n = 0; n < result_count; n++) {
        const float *data = must(SDL_MapGPUTransferBuffer(device, results[n], false));
        for (int i = 0; i < 8; i++) printf("%g%c", data[i], i < 7 ? ' ' : '\n');
    }
    return 0;
}
