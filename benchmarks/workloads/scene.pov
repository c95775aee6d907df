// Glass and metal spheres on a chequered floor, under a soft light.
#version 3.7;
global_settings { assumed_gamma 1 max_trace_level 8 }
camera { location <0, 4, -9> look_at <0, 0.5, 0> }
light_source { <6, 9, -6> rgb 1 area_light x * 2, z * 2, 3, 3 }
plane { y, 0 pigment { checker rgb 0.9, rgb 0.2 } finish { reflection 0.2 } }

#declare Seed = seed(1);
#for (Row, -3, 3)
  #for (Column, -3, 3)
    sphere {
      <Column * 1.3, 0.5, Row * 1.3>, 0.5
      pigment { rgbf <rand(Seed), rand(Seed), rand(Seed), mod(Row + Column + 6, 2) * 0.8> }
      finish { specular 0.6 reflection 0.3 }
      interior { ior 1.5 }
    }
  #end
#end
