// A mirror's glass: each eye gets its own picture, flipped left to right.
Shader "Limbwise/Glass"
{
    Properties
    {
        _LeftEye ("Left eye", 2D) = "gray" {}
        _RightEye ("Right eye", 2D) = "gray" {}
    }
    SubShader
    {
        Tags { "RenderType" = "Opaque" }
        Pass
        {
            CGPROGRAM
            #pragma vertex vert
            #pragma fragment frag
            #pragma target 3.5
            #pragma multi_compile_instancing
            #include "UnityCG.cginc"

            sampler2D _LeftEye;
            sampler2D _RightEye;

            struct appdata
            {
                float4 vertex : POSITION;
                float2 uv : TEXCOORD0;
                UNITY_VERTEX_INPUT_INSTANCE_ID
            };

            struct v2f
            {
                float4 position : SV_POSITION;
                float2 uv : TEXCOORD0;
                UNITY_VERTEX_OUTPUT_STEREO
            };

            v2f vert(appdata v)
            {
                v2f o;
                UNITY_SETUP_INSTANCE_ID(v);
                UNITY_INITIALIZE_OUTPUT(v2f, o);
                UNITY_INITIALIZE_VERTEX_OUTPUT_STEREO(o);
                o.position = UnityObjectToClipPos(v.vertex.xyz);
                o.uv = float2(1.0 - v.uv.x, v.uv.y);
                return o;
            }

            float4 frag(v2f i) : SV_Target
            {
                UNITY_SETUP_STEREO_EYE_INDEX_POST_VERTEX(i);
                float3 colour = lerp(tex2D(_LeftEye, i.uv).rgb, tex2D(_RightEye, i.uv).rgb, (float)unity_StereoEyeIndex);
                return float4(0.94 * colour, 1.0);
            }
            ENDCG
        }
    }
}
