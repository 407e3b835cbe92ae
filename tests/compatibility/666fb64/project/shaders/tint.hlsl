cbuffer Tint : register(b1) { float4 color; };
Texture2D picture : register(t2);
SamplerState nearest : register(s3);

float4 shade(float2 uv : UV) : SV_Target {
    return picture.Sample(nearest, uv) * color * HALF;
}
