#pragma once

cbuffer Sea : register(b0)
{
    float3 deep_color;
    float time;
    float3 crest_color;
    float ripple;
};

// A triangle wave from 0 to 1, with its corners rounded.
float wave(float phase)
{
    return smoothstep(0.0, 1.0, abs(frac(phase) * 2.0 - 1.0));
}

float height_at(float2 place)
{
    float height = 0.0;
    float weight = 0.5;
    for (int octave = 1; octave <= 3; ++octave)
    {
        height += weight * wave(dot(place, float2(octave, 4 - octave)) + time * octave);
        weight *= 0.5;
    }
    return height;
}
