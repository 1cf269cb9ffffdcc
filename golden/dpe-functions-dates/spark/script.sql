-- Reads one table per source object, and leaves one temporary view per target.
-- The conversions below rest on these two settings.
set spark.sql.ansi.enabled = false;
set spark.sql.session.timeZone = UTC;

create or replace temporary view `Edges` as
select
  `Id__c` as `Id`,
  `A__c` as `A`,
  `B__c` as `B`,
  `N__c` as `N`,
  `S__c` as `S`,
  `T__c` as `T`,
  `D__c` as `D`,
  `E__c` as `E`,
  `W__c` as `W`,
  `X__c` as `X`,
  `F__c` as `F`
from `Edge__dll`;

create or replace temporary view `Formulas` as
select
  *,
  current_date() as `This_Day`,
  current_timestamp() as `This_Moment`,
  date_add(`D`, int(`N`)) as `Later`,
  date_add(`D`, 30) as `Plus`,
  date_add(`D`, -1) as `Minus`,
  add_months(`D`, `N`) as `Months_On`,
  datediff(`D`, `E`) as `Days_Apart`,
  cast(months_between(`W`, `X`) as decimal(30, 8)) as `Months_Apart`,
  cast(months_between(`D`, `E`) as decimal(30, 8)) as `Months_Of_Dates`,
  day(`D`) as `Day_Of_Month`,
  dayofweek(`D`) as `Day_Of_Week`,
  substr(`D`, 1, 4) as `Year_Text`,
  year(`D`) as `Year_Number`,
  month(`W`) as `Month_Number`,
  to_date(`S`) as `From_Text`,
  to_date(`W`) as `From_Time`,
  to_timestamp(`D`) as `Midnight`,
  to_timestamp(`S`) as `Time_From_Text`
from `Edges`;

create or replace temporary view `Result__dll` as
select
  `Id` as `Id__c`,
  `This_Day` as `This_Day__c`,
  `This_Moment` as `This_Moment__c`,
  `Later` as `Later__c`,
  `Plus` as `Plus__c`,
  `Minus` as `Minus__c`,
  `Months_On` as `Months_On__c`,
  `Days_Apart` as `Days_Apart__c`,
  `Months_Apart` as `Months_Apart__c`,
  `Months_Of_Dates` as `Months_Of_Dates__c`,
  `Day_Of_Month` as `Day_Of_Month__c`,
  `Day_Of_Week` as `Day_Of_Week__c`,
  `Year_Text` as `Year_Text__c`,
  `Year_Number` as `Year_Number__c`,
  `Month_Number` as `Month_Number__c`,
  `From_Text` as `From_Text__c`,
  `From_Time` as `From_Time__c`,
  `Midnight` as `Midnight__c`,
  `Time_From_Text` as `Time_From_Text__c`
from `Formulas`;
