-- What the chain does. scripts/check-inmos builds it once with each of these.
VAL finished IS 0 :
VAL urgent IS 1 :    -- the tail works at high priority
VAL stopped IS 2 :
VAL overrun IS 3 :   -- a subscript is out of range
VAL crossed IS 4 :   -- two processes deadlock on internal channels
VAL sleepy IS 5 :    -- it lasts 75 minutes, so the clocks of high priority wrap
