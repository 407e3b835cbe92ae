// Shallow water over a textured bed. D3D12 gets this file as it is, and other targets a translation.
#include "waves.hlsli"

Texture2D bed : register(t0);
SamplerState bed_sampler : register(s0);

struct Varyings
{
    float4 position : SV_Position;
    float2 place : TEXCOORD0;
};

[shader("vertex")]
Varyings water_vertex(float2 corner : POSITION)
{
    Varyings result;
    result.position = float4(corner, 0.5, 1.0);
    result.place = corner * float2(0.5, -0.5) + 0.5;
    return result;
}

[shader("pixel")]
float4 water_pixel(Varyings input) : SV_Target
{
    float height = height_at(input.place);
    float3 below = bed.Sample(bed_sampler, input.place + ripple * height).rgb;
    return float4(lerp(below * deep_color, crest_color, height * height), 1.0);
}
