<!DOCTYPE score-timewise [
<!ENTITY name "Air">
]>
<score-timewise>
<movement-title>&name;</movement-title>
<measure number="1"><part id="P1">
<attributes><divisions>2</divisions></attributes>
<note><pitch><step>C</step><octave>4</octave></pitch><duration>2</duration></note>
</part><part id="P2">
<attributes><divisions>2</divisions></attributes>
<note><pitch><step>E</step><octave>4</octave></pitch><duration>2</duration></note>
</part></measure><measure number="X1" implicit="yes"><part id="P1">
<note><pitch><step>D</step><octave>4</octave></pitch><duration>8</duration></note>
</part></measure>
</score-timewise>
